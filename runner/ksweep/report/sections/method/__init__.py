"""What was done, in words and as a picture, and what is needed to do it again."""

from collections.abc import Iterator

from ksweep.report.analyses import analyses_of
from ksweep.report.blocks import Block, Heading, Table, Text
from ksweep.report.narrator import Narrator
from ksweep.report.outline import Section


def _provenance(narrator: Narrator) -> Table:
    run = narrator.files.run
    versions = narrator.text("comma").join(f"{name} {version}" for name, version in run.versions.items())
    rows = [
        [narrator.text("the_table"), run.data.name],
        ["SHA-256", run.data.sha256 or "–"],
        [narrator.text("seed"), str(narrator.results.seed)],
        [narrator.text("versions"), versions],
    ]
    return Table(
        key="provenance", title=narrator.text("provenance_title"), head=narrator.texts("item", "value"), rows=rows
    )


def blocks(narrator: Narrator) -> Iterator[Block]:
    for analysis in analyses_of(narrator):
        yield from analysis.in_method_section(narrator)
    yield Heading(narrator.text("the_spec"))
    yield Text(narrator.files.run.spec.strip(), "code")
    yield _provenance(narrator)


SECTION = Section(key="method", position=80, blocks=blocks, analysis=None)
