"""From a spec and its table to the files of a result."""
