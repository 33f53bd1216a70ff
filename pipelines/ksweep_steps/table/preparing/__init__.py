"""From a table and its spec to the rows that are clustered."""
