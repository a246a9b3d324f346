"""The metrics of a split, and what can be scored on it without the video."""
