"""Audit annotations: draw a sample, collect people's answers, and estimate precision."""
