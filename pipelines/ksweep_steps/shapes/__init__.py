"""Recognising a table that is not one row for each thing, and the `dataset` keys that make it one."""
