"""Sections that take many minutes each, mostly spent in the peers. `speed.py` runs them only by name."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import tables
from measuring import CONFIGS, HERE, SCRATCH, contestant, header, ksweep, median, process, row, versus


def studies():
    header("Work", "ksweep", "Peer", "Its time", "Ratio", "Note")
    ksweep(CONFIGS / "poverty.yaml")
    path = tables.write(SCRATCH / "t.csv", 30_000, 9)
    quick = {"dataset": {"path": path}, "evidence": {"resamples": 0, "null_draws": 0}}
    ours, theirs = median(lambda: ksweep(quick)), contestant("script", path)
    note = f"{ours['mb']:.0f} MB against {theirs['mb']:.0f} MB"
    versus("30,000 x 9, evidence off, with report", ours["wall"], "scikit-learn script", theirs["wall"], note)
    if shared := os.environ.get("KSWEEP_TEST_DATA"):
        data, spec = Path(shared, "data/Country-data.csv"), CONFIGS / "country-aid.yaml"
        theirs = median(lambda: process(HERE / "study_b_script.py", data, SCRATCH))["wall"]
        for work, cache in [("empty cache", None), ("unchanged rerun", SCRATCH / "kept")]:
            ours = median(lambda cache=cache: ksweep(spec, "--data", data, cache=cache))["wall"]
            versus(f"Study B, {work}", ours, "scikit-learn and seaborn script", theirs)
        warm, page = contestant("warm", spec, data), contestant("page", SCRATCH / "out")
        row("Study B from Python, warm process", warm["total"], "", "", "", f"rerun {warm['again']:.2g} s")
        row("Study B, the evidence alone", warm["evidence"], "", "", "", "")
        row("Study B, writing the report", page["seconds"], "", "", "", f"{page['bytes'] / 1e6:.1f} MB")


def kernels():
    header("Work", "ksweep", "Peer", "Its time", "Ratio", "Note")
    for columns in (3, 9, 50):
        ours, theirs = (contestant("silhouettes", name, 20_000, columns) for name in ("ksweep", "sklearn"))
        note = f"equal to {np.abs(np.subtract(ours['values'], theirs['values'])).max():.0e}; {ours['mb']:.0f} MB"
        versus(f"Nine silhouettes, 20,000 x {columns}", ours["seconds"], "scikit-learn", theirs["seconds"], note)
    ours, theirs = (contestant("ward", name, 20_000, 9) for name in ("ksweep", "scipy"))
    note = f"{ours['mb']:.0f} MB against {theirs['mb']:.0f} MB"
    versus("Ward's tree, 20,000 x 9", ours["seconds"], "SciPy", theirs["seconds"], note)
    for ids in (False, True):
        path = tables.write(SCRATCH / "t.csv", 1_000_000, 10, ids=ids)
        ours, theirs = (contestant("read", name, path) for name in ("ksweep", "pandas"))
        work = "Reading 1,000,000 x 10" + ", with text ids" * ids
        versus(work, ours["seconds"], "pandas", theirs["seconds"], f"{ours['mb']:.0f} MB")


def kmeans():
    header(
        "Table", "ksweep", "scikit-learn", "intelex", "faiss", "Against the fastest", "Within-SS against scikit-learn"
    )
    sizes = [
        (167, 3),
        (167, 50),
        (2000, 9),
        (2000, 50),
        (20_000, 3),
        (20_000, 9),
        (20_000, 50),
        (200_000, 9),
        (200_000, 50),
    ]
    for case in [*((*size, "clusters") for size in sizes), *((20_000, 9, kind) for kind in tables.KINDS[1:])]:
        ours, *peers = (contestant("kmeans", name, *case) for name in ("ksweep", "sklearn", "sklearnex", "faiss"))
        excess = [np.mean(np.divide(found["within"], peers[0]["within"])) - 1 for found in (ours, *peers[1:])]
        ratio = min(peer["seconds"] for peer in peers) / ours["seconds"]
        within = "{:+.2%} (intelex {:+.2%}, faiss {:+.2%})".format(*excess)
        row("{:,} x {}, {}".format(*case), *(found["seconds"] for found in (ours, *peers)), f"{ratio:.1f}x", within)


def growth():
    ksweep({"dataset": {"path": tables.write(SCRATCH / "t.csv", 3000, 10)}, "cluster": "auto", "k": 3})  # compiles
    header("Default study, with report", "Time", "Memory")
    wide = {"pipelines": {"p": ["scale", {"pca": list(range(1, 11))}]}}
    for work, rows, columns, kind, more in [
        ("5,000 x 10", 5000, 10, "clusters", {}),
        ("Ten times the rows", 50_000, 10, "clusters", {}),
        ("Ten times the columns", 5000, 100, "clusters", {}),
        ("Ten times the candidates", 5000, 10, "clusters", wide),
        ("Skewed", 5000, 10, "skewed", {}),
        ("Duplicated", 5000, 10, "duplicated", {}),
        ("`cluster: auto`, no clusters", 5000, 10, "no clusters", {"cluster": "auto"}),
    ]:
        done = ksweep({"dataset": {"path": tables.write(SCRATCH / "t.csv", rows, columns, kind)}} | more)
        row(work, done["wall"], f"{done['mb']:.0f} MB")
    header("kmeans and gmm, no clusters", "One process", "`--jobs 2`")
    for rows in (500, 20_000):
        spec = {
            "dataset": {"path": tables.write(SCRATCH / "t.csv", rows, 10, "no clusters")},
            "cluster": ["kmeans", "gmm"],
        }
        row(f"{rows:,} x 10", ksweep(spec)["wall"], ksweep(spec, "--jobs", 2)["wall"])


def every_method():
    subprocess.run([sys.executable, HERE / "every_method.py"], check=True)


SECTIONS = [studies, kernels, kmeans, growth, every_method]
