"""What the k-NN chapters and their experiments share."""
