"""Thresholded k-NN. Read `sweep`, `search`, `bounds`, `ranking` and `votes`, in that order."""
