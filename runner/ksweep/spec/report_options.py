"""The `report` part of a spec. Every run loads this, so it imports nothing heavy."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from ksweep.spec.selection import Shown
from ksweep_steps.describe.naming import ClusterNames
from ksweep_steps.message import say
from ksweep_steps.options import Names, Options

PaperSection = Literal[
    "abstract",
    "introduction",
    "data",
    "methods",
    "components",
    "choice",
    "clusters",
    "profiles",
    "tests",
    "conclusion",
    "references",
]


MOST_PLOTTED_AXES = 8


def _different[T](pair: list[T]) -> list[T]:
    if pair[0] == pair[1]:
        raise ValueError(say("error_same_axis"))
    return pair


type _Pair[T] = Annotated[list[T], Field(min_length=2, max_length=2), AfterValidator(_different)]


class Loadings(Options):
    """How the table of loadings is set."""

    sort: bool | None = Field(
        None, description="Group the variables by the axis that they load on most. Default: if they were rotated."
    )
    cutoff: float = Field(0, ge=0, le=1, description="Leave smaller loadings blank, such as those below 0.3.")


class ReportOptions(Options):
    language: Literal["en", "zh"] = Field("en", description="The language of the report.")
    introduction: str = Field("", description="Your own words, to open the paper. Each line is a paragraph.")
    source: str = Field("", description="Your own words on where the table is from.")
    map: str | None = Field(None, description="`world`, or a GeoJSON file relative to the spec.")
    map_by: str | None = Field(None, description="The `describe` column that names each row's place. Default: the id.")
    map_period: str | None = Field(None, description="The period of a panel that the map shows. Default: the last.")
    map_property: str | None = Field(
        None, description="The GeoJSON property that names a shape. Default: the one that matches the most rows."
    )
    aliases: dict[str, str] = Field(
        {}, description="For places that the map spells otherwise: your name, then the map's, as `Columbia: Colombia`."
    )
    names: ClusterNames | None = Field(None, description="Names for the clusters. Default: generated descriptions.")
    show: list[Shown] = Field([], description="Candidates to set side by side, each with its dendrogram and members.")
    filtered_ids: bool = Field(
        False, description="Name the rows that `filter` left out, in the CSV files and the workbook."
    )
    anova: bool = Field(False, description="Add SPSS's ANOVA table of the clustered columns, which only describes.")
    ranking: bool | None = Field(
        None,
        description="Rank the rows by their overall score in the paper. Default: unless over 60 rows are clustered.",
    )
    loadings: Loadings = Field(Loadings(), description="How the table of loadings is set.")
    axes: _Pair[Annotated[int, Field(ge=1, le=MOST_PLOTTED_AXES)]] | None = Field(
        None, description="The two components or factors in the loading plot, circle and biplot. Default: [1, 2]."
    )
    plots: list[_Pair[str]] = Field(
        [],
        max_length=12,
        description="Further scatter plots, each of two columns or axes: [[income, gdpp], [PC1, PC3]].",
    )
    boxes: Names = Field(
        [], max_length=12, description="The columns that get box plots. Default: those that differ most."
    )
    sections: list[PaperSection] | None = Field(None, min_length=1, description="The paper's sections. Default: all.")

    @property
    def map_file(self) -> str | None:
        return None if self.map in (None, "world") else self.map
