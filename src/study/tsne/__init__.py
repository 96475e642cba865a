"""What the t-SNE chapters and their experiments share."""
