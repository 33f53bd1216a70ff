"""Clustering, as one analysis of a study: plan, check, fit, judge and record."""
