"""How two sets of annotations differ, and why."""
