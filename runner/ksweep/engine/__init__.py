"""A keyed graph of work, its cache and its workers. It knows nothing of clustering."""
