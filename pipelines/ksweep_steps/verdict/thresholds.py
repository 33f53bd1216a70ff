"""The marks that the verdict, the findings and the report all judge by."""

LEVEL = 0.05
"""The test for clusters says yes at this p or below."""

STABLE = 0.75
DOUBTFUL = 0.6
"""Hennig's (2007) marks for a Jaccard index: from STABLE a cluster holds; below DOUBTFUL it is unreliable."""

LEAST_COVERAGE = 0.75
"""The share of the rows that a sound candidate has in real clusters."""

STRONG_PREDICTION = 0.8
"""Tibshirani and Walther's (2005) cut-off for prediction strength."""

ORIGINAL = "(standardised original)"
"""The name of the one space that belongs to no pipeline."""
