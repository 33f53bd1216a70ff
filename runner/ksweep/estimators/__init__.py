"""ksweep's fast methods as scikit-learn estimators, under scikit-learn's parameter names.

As there, clusters count from 0 and noise is -1.
"""

from ksweep.estimators.auto import AutoCluster
from ksweep.estimators.hdbscan import HDBSCAN
from ksweep.estimators.hierarchical import Hierarchical
from ksweep.estimators.kmeans import KMeans
from ksweep.estimators.mixture import GaussianMixture
from ksweep.estimators.silhouette import silhouette_score

__all__ = ["HDBSCAN", "AutoCluster", "GaussianMixture", "Hierarchical", "KMeans", "silhouette_score"]
