"""Splits that others made, without their wrong rows and their leaks."""
