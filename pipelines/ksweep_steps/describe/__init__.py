"""Profiles and views of clusters, for the report to show."""
