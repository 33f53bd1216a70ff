"""The chosen candidate, applied to new rows."""
