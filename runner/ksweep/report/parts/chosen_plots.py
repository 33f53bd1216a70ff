"""The scatter plots of `report.plots`, each of two columns of the table or two axes of a pipeline."""

from collections.abc import Iterator, Mapping

from ksweep.report import charts, colours
from ksweep.report.blocks import Chart, Figure
from ksweep.report.narrator import Narrator
from ksweep.report.parts.row_names import FONT_SIZE, RIGHT, Pixel, place_labels
from ksweep.report.parts.view import HEIGHT, WIDTH, Domain, dot
from ksweep.result.schema.details import Cells
from ksweep.result.schema.results import CandidateRecord
from ksweep_steps.names import fold

_MOST_NAMED = 200


def spelt_in(narrator: Narrator, written: str, columns: Mapping[str, object]) -> str | None:
    """The one of these columns that the spec means, whatever its letter case. They go by their labels."""
    labels = {fold(name): label for name, label in narrator.labels.by_name.items()}
    wanted = labels.get(fold(written), written)
    return wanted if wanted in columns else next((name for name in columns if fold(name) == fold(wanted)), None)


def _names(narrator: Narrator, xs: list[float], ys: list[float], rows: list[int], *, x: Chart, y: Chart) -> list[Chart]:
    """A layer for each side of the points."""
    if not narrator.details.dataset.has_ids or len(rows) > _MOST_NAMED:
        return []
    across = Domain.around(xs)
    up = Domain.around(ys)
    points = [
        Pixel((a - across.low) / across.length * WIDTH, (up.high - b) / up.length * HEIGHT)
        for a, b in zip(xs, ys, strict=True)
    ]
    placed = place_labels(points, [narrator.ids[row] for row in rows], WIDTH)
    layers = []
    for side in sorted({label.side for label in placed}):
        labels = [label for label in placed if label.side == side]
        data: charts.Columns = {
            "x": [xs[label.row] for label in labels],
            "y": [ys[label.row] for label in labels],
            "text": [label.text for label in labels],
        }
        align = "left" if side == RIGHT else "right"
        mark = {"type": "text", "fontSize": FONT_SIZE, "color": colours.MUTED, "align": align, "dx": 5 * side}
        layers.append(charts.layer(mark, data, x=x, y=y, text={"field": "text"}))
    return layers


def _panel(narrator: Narrator, candidate: CandidateRecord | None, key: object, pair: list[tuple[str, Cells]]) -> Chart:
    (x_name, x_cells), (y_name, y_cells) = pair
    points = {
        row: (a, b)
        for row, (a, b) in enumerate(zip(x_cells, y_cells, strict=True))
        if isinstance(a, float) and isinstance(b, float)
    }
    xs = [a for a, _ in points.values()]
    ys = [b for _, b in points.values()]
    x = charts.amount("x", charts.short(x_name, 500), domain=list(Domain.around(xs or [0])), nice=False)
    y = charts.amount("y", charts.short(y_name, 400), domain=list(Domain.around(ys or [0])), nice=False)
    data = {
        "x": narrator.pooled((key, "x"), x_cells),
        "y": narrator.pooled((key, "y"), y_cells),
        "tip": narrator.pooled_ids(),
        "row": narrator.pooled_rows(),
    }
    colour: Chart = {"value": colours.FILL}
    if candidate:
        data["cluster"] = narrator.pooled_labels(candidate)
        colour = charts.by_cluster(narrator.palette(candidate))
    names = narrator.once((key, "names"), lambda: _names(narrator, xs, ys, list(points), x=x, y=y) if xs else [])
    layers = [charts.layer(dot(narrator), data, x=x, y=y, color=colour), *names]
    return charts.with_traits(charts.drawing(layers, WIDTH, HEIGHT), rows=True)


def figures(narrator: Narrator, candidate: CandidateRecord | None) -> Iterator[Figure]:
    """Coloured by the candidate's clusters. A plot of axes that its pipeline does not have is left out."""
    pipelines = [candidate.pipeline] if candidate else list(narrator.results.pipelines)
    for position, written in enumerate(narrator.files.options.plots, 1):
        for pipeline in pipelines:
            # The table's own units go before a pipeline's.
            columns = (narrator.details.spaces[pipeline].values or {}) | narrator.details.rows.columns
            x, y = (spelt_in(narrator, name, columns) for name in written)
            if x and y:
                panel = _panel(narrator, candidate, ("plot", position, pipeline), [(x, columns[x]), (y, columns[y])])
                yield Figure(
                    key=f"plot-{position}",
                    title=narrator.text("plot_title", x=x, y=y),
                    note=narrator.sample_note(),
                    panels=[panel],
                    legend=narrator.legend(candidate) if candidate else [],
                )
                break
