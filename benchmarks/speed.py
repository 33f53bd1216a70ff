"""Times ksweep and its peers, each in its own process, and prints the tables of docs/performance.md.

With no names it runs every short section, in under ten minutes on two cores. It needs the `bench` extra.
"""

import argparse
import os
import sys
from functools import cache
from pathlib import Path

import long_sections
import tables
from measuring import OUT, SCRATCH, contestant, header, ksweep, median, process, row, scratch, versus

EARLIER = "Earlier release"
earlier = {}
"""The environment in which the `--earlier` checkout runs. Empty if there is none."""


def _table(rows, columns, kind="clusters"):
    return tables.write(SCRATCH / f"{rows}x{columns}.csv", rows, columns, kind)


def _alone(work, seconds, note=""):
    row(work, seconds, "", "", "", note)


def _sizes(done):
    return f"{done['mb']:,.0f} MB; page {(OUT / 'report.html').stat().st_size / 1e6:.1f} MB"


def _auto(path):
    return {"dataset": {"path": path}, "cluster": "auto"}


@cache
def _compile():
    """So that no timed study pays for it."""
    path = _table(2100, 5)
    ksweep(path)
    for environment in [{}, earlier] if earlier else [{}]:
        ksweep(_auto(path) | {"k": [2, 3], "evidence": {"resamples": 2, "null_draws": 20}}, **environment)


def _run_file(rows, columns, runs):
    """`run FILE`, against k-means alone and against the earlier release."""
    _compile()
    path = _table(rows, columns)
    work = f"`run FILE`, {rows:,} x {columns:,}"
    ours = median(lambda: ksweep(path), runs)
    note = _sizes(ours)
    plain = median(lambda: ksweep({"dataset": {"path": path}}), runs)
    versus(work, ours["wall"], "k-means alone", plain["wall"], note)
    if earlier:
        before = median(lambda: ksweep(path, **earlier), runs)
        versus(work, ours["wall"], EARLIER, before["wall"], f"its {_sizes(before)}")


def small():
    _run_file(200, 7, runs=3)
    _run_file(1500, 16, runs=3)


def wide():
    _run_file(62, 4026, runs=1)
    done = ksweep(_auto(_table(62, 4026)))
    _alone("`cluster: auto`, 62 x 4,026", done["wall"], _sizes(done))


def auto():
    _compile()
    spec = _auto(_table(5000, 10))
    work = "`cluster: auto`, 5,000 x 10"
    ours = ksweep(spec)
    note = _sizes(ours)
    if earlier:
        versus(work, ours["wall"], EARLIER, ksweep(spec, **earlier)["wall"], note)
    else:
        _alone(work, ours["wall"], note)


def million():
    _run_file(1_000_000, 10, runs=1)


def first():
    path = _table(200, 7)
    kept = SCRATCH / "first cache"
    compiling = ksweep(path, cache=kept, NUMBA_CACHE_DIR=str(SCRATCH / "numba"))
    _alone("First `run FILE`, 200 x 7, compiling", compiling["wall"])
    again = median(lambda: process("-m", "ksweep", "run", path, "--out", OUT, KSWEEP_CACHE=str(kept)), 3)
    _alone("The same, unchanged rerun", again["wall"])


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


def commands():
    _compile()
    ksweep(_table(1500, 16))
    for rows in (1500, 150_000):
        done = process("-m", "ksweep", "predict", OUT, _table(rows, 16), "--out", SCRATCH / f"placed {rows}.csv")
        _alone(f"`predict`, {rows:,} x 16", done["wall"], f"{done['mb']:,.0f} MB")
    done = process("-m", "ksweep", "export", OUT)
    _alone("`export`, 1,500 x 16", done["wall"], f"{done['mb']:,.0f} MB")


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


SHORT = [small, wide, auto, million, first, hdbscan, linkage, spectral, mixtures, tsne, limits, commands, dask]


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
