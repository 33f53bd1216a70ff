"""What holds for every declared section, and the manual's way to add one."""

import re
import sys
import tomllib
from collections import Counter
from itertools import groupby
from pathlib import Path

import pytest

from ksweep.report import outline, sections
from ksweep.report.blocks import Figure, Table, Varying
from ksweep.report.narrator import Narrator
from ksweep.report.render.page import render
from ksweep.report.sections.comparison import candidates as scores
from ksweep_steps import texts

ARCHITECTURE = Path(__file__).parents[3] / "docs" / "architecture.md"
SECTIONS = outline.declared_sections()
every_section = pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.key)


@every_section
@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_section_has_its_title(section, language):
    assert texts.catalogue(language)[f"section_{section.key}"]


@every_section
def test_a_section_has_something_to_say_and_varies_only_if_switched(section, poverty):
    blocks = list(section.blocks(Narrator(poverty)))
    assert blocks or section.key in ("shown", "periods")  # which `report.show` and `dataset.period` must ask for
    assert section.switched or not any(isinstance(block, Varying) for block in blocks)


def test_sections_have_their_own_keys_and_positions_and_the_switched_stand_together():
    assert len({section.key for section in SECTIONS}) == len(SECTIONS)
    assert len({section.position for section in SECTIONS}) == len(SECTIONS)
    assert [switched for switched, _ in groupby(section.switched for section in SECTIONS)].count(True) == 1


def test_tables_and_figures_have_unique_keys_that_are_fit_for_file_names(poverty):
    narrator = Narrator(poverty)
    chapters = outline.chapters(narrator)
    for candidate in poverty.results.candidates:
        blocks = [block for chapter in chapters for block in chapter.blocks_for(narrator, candidate)]
        assert not any(isinstance(block, Varying) for block in blocks)
        keys = Counter(block.key for block in blocks if isinstance(block, Table | Figure))
        assert set(keys.values()) == {1}
        assert all(re.fullmatch(r"[a-z0-9.-]+", key) for key in keys)


def test_a_score_that_is_not_declared_is_still_shown(poverty, blocks_of, monkeypatch):
    monkeypatch.setattr(scores, "SCORES", {name: score for name, score in scores.SCORES.items() if name != "r2"})
    table = blocks_of(poverty)["further-scores"]
    column = table.head.index(texts.tell("score_r2"))
    assert table.rows[table.marked][column].value == poverty.results.candidate().scores["r2"]


def test_the_manuals_new_section_is_one_file_and_its_words(poverty, tmp_path, monkeypatch):
    manual = ARCHITECTURE.read_text(encoding="utf-8").partition("## Adding a report section")[2]
    program = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    words = tomllib.loads(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    (tmp_path / "balance.py").write_text(program, encoding="utf-8")
    monkeypatch.setattr(sections, "__path__", [*sections.__path__, str(tmp_path)])
    for code, text in words.items():
        monkeypatch.setitem(texts.catalogue("en"), code, text)

    page = render(poverty)
    del sys.modules[f"{sections.__name__}.balance"]

    sizes = poverty.results.candidate().sizes
    assert f"has {max(sizes) / min(sizes):.1f} times as many rows" in page
    assert page.index('<section id="clusters"') < page.index('<section id="balance"') < page.index('<section id="map"')
