"""One file for each part of the report. Each yields blocks, and nothing where it does not apply."""
