"""The files of a finished study: their records, their folder, and what follows from them alone."""
