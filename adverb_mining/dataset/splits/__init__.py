"""The three tasks, and the checks of their promises."""
