"""A declarative runner for clustering studies."""
