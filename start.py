"""Sets up .venv on first use, then runs the bundled study (`python start.py`) or the tests (`python start.py test`)."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = Path(os.environ.get("KSWEEP_VENV") or ROOT / ".venv")
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def call(*words: str) -> None:
    if code := subprocess.call([str(PYTHON), "-m", *words], cwd=ROOT):
        sys.exit(code)


def install(target: str) -> None:
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{target}".encode()).hexdigest()
    if not (done := VENV / f"installed-{wanted[:12]}").exists():
        print(f"Installing ksweep into {VENV}. This takes a few minutes, once.", flush=True)
        if not PYTHON.exists():
            venv.create(VENV, with_pip=True)
        call("pip", "install", "--quiet", "--editable", target)
        done.touch()


if __name__ == "__main__":
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit("ksweep needs Python 3.15 or newer.")
    if sys.argv[1:2] == ["test"]:
        install(".[test]")
        call("pytest", "-n", "2", "--dist", "worksteal", *sys.argv[2:])
    else:
        install(".")
        call("ksweep", *(sys.argv[1:] or ["run", "configs/poverty.yaml"]))
