"""The marks that the verdict, the findings and the report all judge by."""

LEVEL = 0.05
"""The test for clusters says yes at this p or below."""

STABLE = 0.75
DOUBTFUL = 0.6
"""Hennig's (2007) marks for a Jaccard index: from STABLE a cluster holds; below DOUBTFUL it is unreliable."""

LEAST_COVERAGE = 0.75
"""The share of the rows that a sound candidate has in real clusters."""

SAME_PARTITION = 0.9
"""From this adjusted Rand index, two partitions are hardly different."""

DIFFERENT_ANSWERS = 0.7
"""Below this adjusted Rand index, two partitions may both be on the shortlist."""

STRONG_PREDICTION = 0.8
"""Tibshirani and Walther's (2005) cut-off for prediction strength."""

GOOD_KMO = 0.8
FAIR_KMO = 0.6
"""After Kaiser (1974). Below FAIR_KMO the columns share too little for a reduction."""

ORIGINAL = "(standardised original)"
"""The name of the one space that belongs to no pipeline."""

STANDS_OUT = 0.4
"""A cluster's mean is called high or low if it lies so many standard deviations from the mean of all rows."""
