"""The contract of a pipeline step, and the three shapes that steps come in."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.facts import StepFacts
from ksweep_steps.geometry import Geometry
from ksweep_steps.message import say
from ksweep_steps.method import Method, State
from ksweep_steps.names import expand, find_columns, listing
from ksweep_steps.options import Names
from ksweep_steps.space import Floats, Matrix, Space


class Step(Method):
    role = "step"
    predicts: ClassVar[bool] = True
    """Whether `apply` takes rows other than those it was fitted on."""

    def outline(self, space: Space) -> Space:
        """The columns that may come out, given a space with no rows. It finds wrong names before any work."""
        self.numbers(space, None, ())
        return space

    def fit(self, space: Space, seed: int) -> State:
        return {}

    def apply(self, state: State, space: Space) -> Space:
        raise NotImplementedError

    def shortcut(self, space: Space) -> Space:
        """A space that is quicker to fit, and gives the same result but for the signs of its columns."""
        return space

    def facts(self, state: State, space: Space) -> StepFacts:
        """What results.json says of this step, given the space that it was fitted on."""
        return {}

    def reads(self, made: set[str], space: Space) -> set[str]:
        """The columns of the incoming `space` on which these of the outgoing columns depend."""
        return made if made <= set(space.columns) else set(space.columns)

    def outline_matrix(self, matrix: Matrix) -> Space:
        """Like `outline`, for a table that is a matrix. A step that takes one has this and `fit_matrix`."""
        offer = say("error_steps_for_correlations") if matrix.of_variables else "mds"
        raise StudyError(say("error_step_needs_columns", kind=self.kind, other_kind=matrix.kind, offer=offer))

    def fit_matrix(self, matrix: Matrix, seed: int) -> tuple[Space, StepFacts]:
        """A space with a row for each of the matrix, and the step's facts."""
        raise NotImplementedError

    def overall(self, state: State, result: Space) -> Floats | None:
        """One score for each row, where the step ranks them."""
        return None

    def numbers(self, space: Space, names: list[str] | None, where: tuple[str, ...]) -> list[int]:
        """The positions of the named columns, which must be numeric; with no names, of all numeric columns."""
        if names is None:
            return space.numeric
        positions = find_columns(names, space.columns, where, say("error_what_step_feature"))
        categorical = [space.columns[i] for i in positions if space.columns[i] in space.levels]
        if categorical:
            raise StudyError(say("error_step_needs_numbers", kind=self.kind, names=listing(categorical)))
        return positions


class Columnwise(Step):
    """A step that changes some columns in place."""

    shorthand = "columns"
    columns: Names | None = Field(None, description="The columns to change. Default: every numeric column.")

    def learn(self, chosen: Space) -> State:
        """What `change` needs to know of the chosen columns."""
        return {}

    def change(self, state: State, values: Floats) -> Floats:
        """The new values of the chosen columns."""
        raise NotImplementedError

    def _chosen(self, space: Space) -> list[int]:
        return self.numbers(space, self.columns and expand(self.columns, space.columns), ("columns",))

    def outline(self, space: Space) -> Space:
        self._chosen(space)
        return space

    def fit(self, space: Space, seed: int) -> State:
        return self.learn(space.take(self._chosen(space)))

    def apply(self, state: State, space: Space) -> Space:
        chosen = self._chosen(space)
        values = space.values.copy()
        values[:, chosen] = self.change(state, values[:, chosen])
        return space.derived(values)


class Reduction(Step):
    """A step that replaces all columns by numbered axes; by default, through the state's `centre` and `weights`."""

    shorthand = "components"
    prefix: ClassVar[str]

    @property
    def standardises(self) -> bool:
        """Whether it gives every column an equal say, whatever its variance."""
        return False

    def reads(self, made: set[str], space: Space) -> set[str]:
        return set(space.columns)

    def axes(self, values: Floats) -> Space:
        """These values as a space, with columns named by `prefix` and their number."""
        names = tuple(f"{self.prefix}{i + 1}" for i in range(values.shape[1]))
        return Space(names, np.ascontiguousarray(values, np.float64))

    def outline(self, space: Space) -> Space:
        self.numbers(space, list(space.columns), ())
        return self.outline_axes(len(space.columns))

    def outline_axes(self, most: int) -> Space:
        """The axes that may come out, where there can be no more than `most`."""
        wanted = getattr(self, "components", None)
        if isinstance(wanted, int) and wanted > most:
            text = say("error_too_many_components", kind=self.kind, most=most, wanted=wanted)
            raise StudyError(Problem(text, ("components",)))
        return self.axes(np.empty((0, wanted if isinstance(wanted, int) else most)))

    def apply(self, state: State, space: Space) -> Space:
        # Unlike a BLAS product, einsum gives a row the same digits wherever it stands in the table.
        return self.axes(np.einsum("ij,jk->ik", space.values - state["centre"], state["weights"]))


class Embedding(Reduction):
    """A reduction that places its own rows and has no formula for others."""

    predicts = False
    instead = "pca"

    def embed(self, space: Space, seed: int) -> Floats:
        """Each row's coordinates."""
        raise NotImplementedError

    def fit(self, space: Space, seed: int) -> State:
        order = space.sorted_order
        points = self.embed(space.rows(order), seed)[np.argsort(order)]
        return {"points": points[Geometry.of(space).first_duplicates()]}  # identical rows stay identical

    def apply(self, state: State, space: Space) -> Space:
        return self.axes(state["points"])
