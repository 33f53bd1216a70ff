"""The rule that recommends a candidate, and its reasons."""
