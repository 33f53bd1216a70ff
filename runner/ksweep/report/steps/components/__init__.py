"""Reductions with eigenvalues: PCA, factor analysis, and factor analysis of mixed data."""

from ksweep.report.steps.components.eigen import MixedComponents
from ksweep.report.steps.components.factors import Components

__all__ = ["Components", "MixedComponents"]
