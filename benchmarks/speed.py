"""Times ksweep and its peers, each in its own process, and prints the tables of docs/performance.md.

With no names it runs every short section, in about a quarter of an hour on two cores. It needs the `bench` extra, and
chromium on PATH.
"""

import argparse
import os
import sys
from functools import cache
from pathlib import Path

import long_sections
import shaped_tables
import tables
from measuring import OUT, SCRATCH, contestant, header, in_turns, ksweep, median, process, row, scratch, versus

EARLIER = "Earlier release"
earlier = {}
"""The environment in which the `--earlier` checkout runs. Empty if there is none."""


def _table(rows, columns, kind="clusters"):
    return tables.write(SCRATCH / f"{rows}x{columns}.csv", rows, columns, kind)


def _alone(work, seconds, note=""):
    row(work, seconds, "", "", "", note)


def _sizes(done):
    return f"{done['mb']:,.0f} MB; page {done['page']:.1f} MB"


def _auto(path):
    return {"dataset": {"path": path}, "cluster": "auto"}


@cache
def _compile():
    """So that no timed study pays for it."""
    path = _table(2100, 5)
    ksweep(path)
    for environment in [{}, earlier] if earlier else [{}]:
        ksweep(_auto(path) | {"k": [2, 3], "evidence": {"resamples": 2, "null_draws": 20}}, **environment)


def _against_earlier(work, spec, runs):
    _compile()
    if not earlier:
        ours = median(lambda: ksweep(spec), runs)
        _alone(work, ours["wall"], _sizes(ours))
        return
    ours, before = in_turns([lambda: ksweep(spec), lambda: ksweep(spec, **earlier)], runs)
    versus(work, ours["wall"], EARLIER, before["wall"], f"{_sizes(ours)}, against {_sizes(before)}")


def _run_file(rows, columns, runs):
    _against_earlier(f"`run FILE`, {rows:,} x {columns:,}", _table(rows, columns), runs)


def _rerun(path, cache):
    again = median(lambda: process("-m", "ksweep", "run", path, "--out", OUT, KSWEEP_CACHE=str(cache)), 3)
    _alone("The same, unchanged rerun", again["wall"])


def small():
    _run_file(200, 7, runs=5)
    _run_file(1500, 16, runs=5)


def wide():
    _run_file(62, 4026, runs=3)
    done = ksweep(_auto(_table(62, 4026)))
    _alone("`cluster: auto`, 62 x 4,026", done["wall"], _sizes(done))


def auto():
    _against_earlier("`cluster: auto`, 5,000 x 10", _auto(_table(5000, 10)), runs=3)


def million():
    _run_file(1_000_000, 10, runs=3)
    path = _table(1_000_000, 10)
    kept = SCRATCH / "million cache"
    ksweep(path, cache=kept)
    _rerun(path, kept)


def first():
    path = _table(1500, 16)
    kept = SCRATCH / "first cache"
    compiling = ksweep(path, cache=kept, NUMBA_CACHE_DIR=str(SCRATCH / "numba"))
    _alone("First `run FILE`, 1,500 x 16, compiling", compiling["wall"])
    _rerun(path, kept)


def _method(title, method, peer, rows, columns, quality, kind="clusters", against_earlier=False):
    def timed(library, **environment):
        return contestant(method, library, rows, columns, kind, script="methods.py", **environment)

    ours = timed("ksweep")
    rivals = {peer: timed(peer)}
    if against_earlier and earlier:
        rivals[EARLIER] = timed("ksweep", **earlier)
    for name, theirs in rivals.items():
        notes = [
            f"CPU {ours['cpu']:.2f} s against {theirs['cpu']:.2f} s",
            f"{ours['mb']:,.0f} MB against {theirs['mb']:,.0f} MB",
            f"{quality} {ours['quality']:.5g} against {theirs['quality']:.5g}",
        ]
        versus(f"{title}, {rows:,} x {columns}", ours["seconds"], name, theirs["seconds"], "; ".join(notes))


def hdbscan():
    _method("HDBSCAN", "hdbscan", "fast_hdbscan", 20_000, 10, "noise")
    _method("HDBSCAN", "hdbscan", "fast_hdbscan", 50_000, 3, "noise")


def linkage():
    _method("Single linkage", "single", "genieclust", 20_000, 10, "sum of heights")
    _method("Average linkage", "average", "fastcluster", 10_000, 10, "sum of heights")
    _method("Complete linkage", "complete", "fastcluster", 10_000, 10, "sum of heights")


def spectral():
    title = "Spectral, no clusters"
    _method(title, "spectral", "scikit-learn", 20_000, 10, "smallest cluster", "no clusters", against_earlier=True)


def mixtures():
    for rows in (1500, 20_000):
        _method("Full mixtures", "mixtures", "scikit-learn", rows, 10, "BIC a row")


def tsne():
    _method("t-SNE", "tsne", "openTSNE", 5000, 10, "neighbours kept")


def limits():
    _compile()
    path = _table(64, 6830)
    from_frame, from_file = (contestant("from_python", source, path) for source in ("frame", "file"))
    versus("k-means on a DataFrame, 64 x 6,830", from_frame["seconds"], "Its file", from_file["seconds"])

    path = tables.write(SCRATCH / "classes.csv", 50_000, 5, ids=True)
    plain = ksweep({"dataset": {"path": path, "id": "name"}})
    for role in ("truth", "describe"):
        done = ksweep({"dataset": {"path": path, "id": [], role: "name"}})
        versus(f"50,000 classes in `{role}`", done["wall"], "As the id", plain["wall"], _sizes(done))


def shapes():
    _compile()
    for make, name, things in [
        (shaped_tables.distances, "A matrix of {:,} places", 150),
        (shaped_tables.panel, "A panel of {:,} firms in 10 years", 200),
        (shaped_tables.long_form, "Long form: {:,} regions, 12 indicators", 500),
        (shaped_tables.orders, "The orders of {:,} customers", 5000),
        (shaped_tables.questionnaire, "{:,} answers to 30 items", 1000),
    ]:
        for size in (things, 10 * things):
            make(size).to_csv(SCRATCH / "shaped.csv", index=False)
            done = ksweep(SCRATCH / "shaped.csv")
            _alone(name.format(size), done["wall"], _sizes(done))


def commands():
    _compile()
    for rows, columns in [(1500, 16), (15_000, 16), (62, 4026)]:
        size = f"{rows:,} x {columns:,}"
        path = _table(rows, columns)
        ksweep(path)
        for words in [("predict", OUT, path, "--out", SCRATCH / f"placed {rows}.csv"), ("export", OUT)]:
            done = process("-m", "ksweep", *words)
            _alone(f"`{words[0]}`, {size}", done["wall"], f"{done['mb']:,.0f} MB")
        page = contestant(OUT / "report.html", script="page.py")
        _alone(f"Opening the page, {size}", page["ready"], f"a switch of k takes {page['switch']:.2f} s")


def dask():
    from distributed import LocalCluster

    _compile()
    path = _table(5000, 10)
    alone = ksweep(path)["wall"]
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=60, **loopback) as cluster:
        for workers in ("new", "warm"):
            done = ksweep(path, "--scheduler", cluster.scheduler_address)
            versus(f"`run FILE`, 5,000 x 10, two {workers} Dask workers", done["wall"], "One process", alone)


SHORT = [small, wide, auto, million, first, hdbscan, linkage, spectral, mixtures, tsne, limits, shapes, commands, dask]


def main():
    sections = {section.__name__: section for section in [*SHORT, *long_sections.SECTIONS]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SECTION", help=f"Any of: {', '.join(sections)}.")
    parser.add_argument("--earlier", type=Path, metavar="DIR", help="A checkout of another release, to time as a peer.")
    options = parser.parse_args()
    unknown = set(options.names) - set(sections)
    if unknown:
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    if options.earlier:
        earlier["PYTHONPATH"] = os.pathsep.join(
            str(options.earlier.resolve() / root) for root in ("runner", "pipelines")
        )

    wanted = [sections[name] for name in options.names] or SHORT
    wanted.sort(key=lambda section: section not in SHORT)  # the short ones share one table
    if wanted[0] in SHORT:
        header("Work", "ksweep", "Peer", "Its time", "Ratio", "Note")
    failed = []
    for section in wanted:
        try:
            section()
        except RuntimeError as error:
            print(f"{section.__name__} failed:\n{error}", file=sys.stderr)
            failed.append(section.__name__)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    with scratch:
        main()
