"""Layouts for other programs: Hugging Face datasets with Croissant, and the authors' CSV files."""
