"""Checks of what the caller passes, and the preparation of the rows."""
