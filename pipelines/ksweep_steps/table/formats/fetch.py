"""A table from the web: fetched once, and checked against its SHA-256."""

import hashlib
import re
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

lazy import pooch

from ksweep_steps.errors import Problem, StudyError
from ksweep_steps.message import say

_TIMEOUT_SECONDS = 20


def fetch(url: str, sha256: str, folder: Path) -> Path:
    """The path of the file in `folder`. It is downloaded unless a sound copy is there."""
    suffix = re.search(r"\.[A-Za-z0-9]{1,8}$", PurePosixPath(urlsplit(url).path).name)
    target = folder / (sha256 + (suffix[0] if suffix else ""))
    # Checked here so that a rerun does not pay for importing an HTTP client.
    if target.is_file():
        with target.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() == sha256:
                return target

    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(
            url, f"sha256:{sha256}", target.name, folder, downloader=pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
        )
    except OSError as error:
        response = getattr(error, "response", None)
        cause = (
            say("error_server_answered", status_code=response.status_code)
            if response is not None
            else type(error).__name__
        )
        text = say("error_not_fetched", cause=cause, url=url)
        raise StudyError(Problem(text, ("url",))) from None
    except ValueError:
        text = say("error_wrong_hash", url=url)
        raise StudyError(Problem(text, ("sha256",))) from None
    return target
