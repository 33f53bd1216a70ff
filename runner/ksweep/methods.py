"""What a step or an algorithm of your own is built from. docs/python.md shows how."""

from pydantic import Field

from ksweep_steps.cluster.base import Algorithm, Job, Partition
from ksweep_steps.space import Space
from ksweep_steps.transform.base import Columnwise, Embedding, Reduction, Step

__all__ = ["Algorithm", "Columnwise", "Embedding", "Field", "Job", "Partition", "Reduction", "Space", "Step"]
