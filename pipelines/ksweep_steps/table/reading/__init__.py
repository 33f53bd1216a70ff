"""From cells to a table: its header, its rows of data, and the type of each column."""
