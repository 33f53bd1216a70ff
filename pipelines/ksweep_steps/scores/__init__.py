"""The scores of candidates, one family a file."""
