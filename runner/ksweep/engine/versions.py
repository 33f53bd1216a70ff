"""What results depend on besides the spec and the data. Finding it out imports no library."""

import hashlib
import platform
from contextlib import suppress
from functools import cache
from importlib import metadata

from ksweep_steps.code_key import source_hash

_LIBRARIES = (
    *("ksweep", "numpy", "scipy", "pandas", "scikit-learn", "numba", "joblib", "umap-learn", "pydantic"),
    *("pyarrow", "chardet", "python-calamine", "xlrd", "pyreadstat", "rdata", "vl-convert-python"),
)


@cache
def versions() -> dict[str, str]:
    installed = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            installed[name] = metadata.version(name)
    return installed


@cache
def fingerprint(package: str) -> str:
    """A hash of the package's source, of the libraries' versions and of the kind of processor."""
    return hashlib.sha256(repr((versions(), platform.machine(), source_hash(package))).encode()).hexdigest()
