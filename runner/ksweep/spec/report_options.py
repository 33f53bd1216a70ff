"""The `report` part of a spec. Every run loads this, so it imports nothing heavy."""

from typing import Literal

from pydantic import Field

from ksweep.spec.selection import Shown
from ksweep_steps.describe.naming import ClusterNames
from ksweep_steps.options import Options

PaperSection = Literal[
    "abstract", "data", "methods", "components", "choice", "clusters", "profiles", "tests", "conclusion", "references"
]


class ReportOptions(Options):
    language: Literal["en", "zh"] = Field("en", description="The language of the report.")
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
    sections: list[PaperSection] | None = Field(None, min_length=1, description="The paper's sections. Default: all.")

    @property
    def map_file(self) -> str | None:
        return None if self.map in (None, "world") else self.map
