import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from ksweep_steps.errors import StudyError
from ksweep_steps.table.formats.fetch import fetch

CONTENT = b"x,y\n1,2\n3,5\n"
DIGEST = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "data.csv").write_bytes(CONTENT)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_file_is_fetched_once_and_again_if_damaged(server, tmp_path):
    again = partial(fetch, f"{server}/data.csv?v=1", DIGEST, tmp_path / "缓存")
    path = again()
    assert (path.suffix, path.read_bytes()) == (".csv", CONTENT)
    path.write_bytes(b"cut")
    assert again().read_bytes() == CONTENT
    (tmp_path / "data.csv").unlink()
    assert again() == path


def test_another_file_is_refused_and_not_kept(server, tmp_path):
    with pytest.raises(StudyError, match="SHA-256"):
        fetch(f"{server}/data.csv", "0" * 64, tmp_path / "kept")
    assert not list((tmp_path / "kept").iterdir())


def test_a_failure_says_how_to_do_without(server, tmp_path):
    with pytest.raises(StudyError, match=f"404.*{server}/gone.csv.*--data FILE"):
        fetch(f"{server}/gone.csv", DIGEST, tmp_path / "kept")
