"""How a section of the report is declared."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ksweep.report.blocks import Block
from ksweep.report.narrator import Narrator


@dataclass(frozen=True, kw_only=True)
class Section:
    """Each module or package in `sections/` declares one, as `SECTION`."""

    key: str
    """Its anchor on the page. Its title is the text `section_KEY`."""
    position: int
    """Sections stand in rising order of this."""
    blocks: Callable[[Narrator], Iterable[Block]]
    """A section that yields none is left out."""
    switched: bool = False
    """Whether it follows the page's switch between candidates. Only then may it yield a `Varying` block.

    The page has one switch, so the positions of such sections must lie together.
    """
    position_alone: int | None = None
    """Its position in the report of a study with `cluster: []`. None leaves it out of that report."""
