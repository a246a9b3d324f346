"""Estimate how far to trust each voter or classifier, with no true answers to check it against."""
