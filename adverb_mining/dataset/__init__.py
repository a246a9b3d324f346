"""A dataset: its annotations and splits, its report and exports, and how it differs from another."""
