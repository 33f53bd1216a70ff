"""The study as a paper to hand in. It has the report's tables and figures, in a text of its own."""
