"""No method may leave the page, the paper or the terminal without its results. That includes the next one."""

import importlib.util
from itertools import chain

import pytest

from ksweep.report import outline
from ksweep.report.analyses import presenters
from ksweep.report.blocks import Heading, Points, Table, Text, cell
from ksweep.report.narrator import Narrator
from ksweep.report.paper.author import Author
from ksweep.report.paper.whole import write_paper
from ksweep.report.terminal import TerminalNarrator
from ksweep_steps.analyses.base import AnalysisMethod
from ksweep_steps.cluster.base import Algorithm
from ksweep_steps.method import on_offer
from ksweep_steps.transform.base import Step
from studies import OPTIONS_NEEDED, RAW, blobs, run

DATA = (blobs(90, apart=14) + 20).assign(kind=list("xyz") * 30).iloc[[i for i in range(90) if i % 3 or i < 33]]
STEPS = [kind for kind, step in on_offer(Step).items() if not step.extra or importlib.util.find_spec(step.backend)]


def words(blocks):
    lines = []
    for block in blocks:
        if isinstance(block, Text | Heading):
            lines.append(block.text)
        elif isinstance(block, Points):
            lines += block.items
        elif isinstance(block, Table):
            lines += [" ".join(cell(entry).text for entry in row) for row in block.rows]
    return "\n".join(lines)


def outlets(files, of_data=False):
    """What each says, leaving out the parts on the methods, and either that on the data or all the others."""
    narrator = Narrator(files)
    chapters = [own for own in outline.chapters(narrator) if own.key != "method" and (own.key == "data") == of_data]
    page = [own.blocks_for(narrator) for own in chapters]
    paper = [own.blocks for own in write_paper(Author(files)).chapters if own.key == ("data" if of_data else "results")]
    terminal = TerminalNarrator(files).blocks()
    return {"page": words(chain(*page)), "paper": words(chain(*paper)), "terminal": words(terminal)}


def silent_on(figure, files):
    return [name for name, told in outlets(files).items() if figure not in told]


@pytest.fixture(params=["en", "zh"])
def study(request):
    return lambda **spec: run(DATA, report={"language": request.param}, **spec)


@pytest.mark.parametrize("kind", STEPS)
def test_a_step(kind, study):
    dataset = {"features": list(DATA)} if kind == "onehot" else {}
    result = study(dataset=dataset, pipelines={"p": [{kind: OPTIONS_NEEDED.get(kind)}]}, cluster=[])
    [step] = result.results["pipelines"]["p"]["steps"]
    if "variance_kept" in step:
        figure = f"{step['variance_kept']:.1%}"
    elif "stress" in step:
        figure = f"{step['stress']:.4f}"
    else:
        figure = f"{result.coordinates.iloc[:, 0].max():.9f}"[:3]
    assert silent_on(figure, result.files) == []
    assert silent_on(step["columns"][0], result.files) == [] or kind == "famd"


@pytest.mark.parametrize("kind", on_offer(Algorithm))
def test_an_algorithm(kind, study):
    result = study(pipelines=RAW, cluster=[{kind: OPTIONS_NEEDED.get(kind)}], k=3)
    assert silent_on(f"{result.scores.silhouette[result.chosen]:.4f}"[:4], result.files) == []


def figures_in(record):
    if isinstance(record, dict | list):
        for item in record.values() if isinstance(record, dict) else record:
            yield from figures_in(item)
    elif isinstance(record, float):
        yield from (f"{record:.3f}", f"{record:.1%}")


@pytest.mark.parametrize("cluster", [[], ["kmeans"]])
@pytest.mark.parametrize("kind", on_offer(AnalysisMethod))
def test_an_analysis(kind, cluster, study):
    result = study(analyses=[{kind: OPTIONS_NEEDED[kind]}], cluster=cluster, k=3)
    of_data = presenters()[kind].is_about_the_data
    without = outlets(study(cluster=cluster, k=3).files, of_data)
    figures = set(figures_in(result.results["analyses"][kind]))
    for name, told in outlets(result.files, of_data).items():
        assert any(figure in told and figure not in without[name] for figure in figures), name
