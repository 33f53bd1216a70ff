"""What a study computes. Nothing here knows of YAML files, caches or reports."""
