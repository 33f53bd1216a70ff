"""One module or package for each section of the report. Each declares its `SECTION`, and is found by that."""
