"""The scores of candidates in a space. Noise rows take no part, and an undefined score says why."""

from dataclasses import dataclass, field, replace

from ksweep_steps.distance import effective
from ksweep_steps.errors import StudyError
from ksweep_steps.fitting import Clustering, Stage
from ksweep_steps.geometry import Geometry, Need
from ksweep_steps.message import Message, say
from ksweep_steps.method import one_thread
from ksweep_steps.scores import registry
from ksweep_steps.scores.base import Batch, Score, Value, undivided
from ksweep_steps.scores.borders import all_borders
from ksweep_steps.scores.pairs import pair_scores
from ksweep_steps.space import Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Scores:
    values: dict[str, Value]
    distance: str = "euclidean"
    cluster_silhouettes: Floats | None = None
    row_silhouettes: Floats | None = None
    """NaN for noise. None where the silhouette was estimated."""
    interval: list[float] | None = None
    """The 95% confidence interval of an estimated silhouette."""
    borders: list[float | None] = field(default_factory=list)

    def get(self, name: str) -> float | None:
        """None where the score is undefined."""
        value = self.values.get(name)
        return None if isinstance(value, Message) else value


def _obstacle(score: Score, batch: Batch, clustering: Clustering, no_distance: Message | None) -> Message | None:
    """Why this score cannot be computed, if it cannot."""
    if clustering.k and not batch.geometry.offers(score.needs):
        return batch.geometry.lacks_coordinates
    if (score.compares_clusters or not clustering.k) and undivided(clustering):
        return undivided(clustering)
    return no_distance if score.needs is Need.DISTANCES else None


def _scores(batch: Batch, clustering: Clustering, distance: str, no_distance: Message | None) -> Scores:
    values = {
        name: _obstacle(score, batch, clustering, no_distance) or score.function(batch, clustering)
        for name, score in registry.SCORES.items()
        if score.function
    }
    if no_distance or undivided(clustering):
        return Scores(values=values, distance=distance)
    by_pairs = batch.once(pair_scores)[clustering]
    return Scores(
        values=values,
        distance=distance,
        cluster_silhouettes=by_pairs.cluster_silhouettes,
        row_silhouettes=by_pairs.row_silhouettes,
        interval=by_pairs.interval,
        borders=batch.once(all_borders)[clustering].ratios,
    )


def score_all(stage: Stage, distance: str, costly: bool, seed: int, fits: list[Clustering | Message]) -> list[Scores]:
    """The scores of each fit in this space. A fit that failed gets none."""
    distance = effective(stage.space, distance)
    with one_thread():
        no_distance = None
        try:
            geometry = Geometry.of(stage.space, distance)
        except StudyError as error:
            # The sums of squares can still be had.
            geometry = Geometry.of(stage.space)
            no_distance = say("skipped_failed", cause=error.message)
        if geometry.coordinates is not None:
            geometry = replace(geometry, coordinates=stage.space.compact.points)
        clusterings = [fit for fit in fits if isinstance(fit, Clustering)]
        batch = Batch(geometry, clusterings, seed, costly, stage.space.sorted_order)
        return [
            _scores(batch, fit, distance, no_distance)
            if isinstance(fit, Clustering)
            else Scores(values={}, distance=distance)
            for fit in fits
        ]
