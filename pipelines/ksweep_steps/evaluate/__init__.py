"""Scores, evidence, findings and the verdict."""
