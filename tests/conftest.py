import logging
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party data that may not be copied into the project."""
    if not os.environ.get("KSWEEP_TEST_DATA"):
        pytest.skip("needs third-party data: set KSWEEP_TEST_DATA to its folder")
    return Path(os.environ["KSWEEP_TEST_DATA"]).resolve()


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("KSWEEP_CACHE", str(folder))
    return folder


class UnexpectedFailures(logging.Handler):
    """The exceptions that users would meet as a skip or a clear error, but that look like bugs."""

    def __init__(self):
        super().__init__()
        self.errors = []

    def emit(self, record):
        self.errors.append(record.exc_info[1])

    def take(self):
        """Their types, for a test that causes them on purpose."""
        kinds = {type(error) for error in self.errors}
        self.errors.clear()
        return kinds

    def check(self):
        """Raises the first of them."""
        errors = list(self.errors)
        self.errors.clear()
        if errors:
            raise AssertionError("An unexpected exception became a skip or an error message.") from errors[0]


@pytest.fixture(autouse=True)
def unexpected_failures(monkeypatch):
    """Fails any test in which an unexpected exception was swallowed."""
    log = logging.getLogger("ksweep.unexpected")
    failures = UnexpectedFailures()
    monkeypatch.setattr(log, "handlers", [failures])
    monkeypatch.setattr(log, "propagate", False)
    log.setLevel(logging.DEBUG)
    yield failures
    failures.check()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("KSWEEP_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"No test may skip here: {report.longrepr}"
    return report
