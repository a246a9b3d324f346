"""What the models that PyTorch trains have in common: the loop, attention over time, and triplet losses."""
