"""The Action Modifiers model, with its attention pooling, its distances and its losses."""
