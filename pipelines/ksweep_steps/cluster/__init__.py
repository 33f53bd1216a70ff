"""Clustering algorithms, one a file."""
