"""A smoke test in Firefox, driven through its own protocol, Marionette, since Playwright needs a patched build."""

import json
import shutil
import socket
import subprocess
import time

import pytest

PREFERENCES = {
    "marionette.port": 0,
    # Firefox would otherwise call its makers when it starts.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
PATIENCE = 60
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
ARROW_DOWN = "\ue015"


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self.receive()  # its greeting
        self.send("NewSession", capabilities={})
        self.send("SetTimeouts", implicit=PATIENCE * 1000)

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **arguments):
        message = json.dumps([0, 1, f"WebDriver:{command}", arguments]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        _, _, error, answer = self.receive()
        assert error is None, error
        return answer

    def find(self, selector):
        """Waits until there is such an element."""
        return self.send("FindElement", using="css selector", value=selector)["value"][ELEMENT]

    def type(self, selector, keys):
        self.send("ElementSendKeys", id=self.find(selector), text=keys)

    def top(self, selector):
        script = "return document.querySelector(arguments[0]).getBoundingClientRect().top"
        return self.send("ExecuteScript", script=script, args=[selector])["value"]


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("needs firefox on PATH")
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in PREFERENCES.items()]
    (tmp_path / "user.js").write_text("\n".join(lines), encoding="utf-8")
    words = [program, "--headless", "--marionette", "--no-remote", "--profile", tmp_path]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = tmp_path / "MarionetteActivePort"
            deadline = time.monotonic() + PATIENCE
            while not (port.is_file() and port.stat().st_size) and time.monotonic() < deadline:
                time.sleep(0.1)
            address = ("127.0.0.1", int(port.read_text(encoding="utf-8")))
            with socket.create_connection(address, 2 * PATIENCE) as connection, connection.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()


def test_firefox_draws_switches_in_place_and_searches(firefox, poverty):
    firefox.send("Navigate", url=(poverty.path / "report.html").as_uri() + "#at=map&candidate=pca/kmeans/k=4")
    firefox.find("html[data-ready] #figure-map .mark-shape path")
    place = firefox.top("#figure-map")
    firefox.type("[name=k]", ARROW_DOWN)
    firefox.find("#figure-map:has(.legend li:nth-child(6)) .mark-shape path")
    assert firefox.top("#figure-map") == pytest.approx(place, abs=2)
    assert firefox.send("GetCurrentURL")["value"].endswith("pca/kmeans/k=5")
    firefox.type("#figure-spaces .find", "japan")
    firefox.find(f"#figure-map .marker[data-row='{poverty.details.rows.ids.index('Japan')}']")
    firefox.type("[name=flow_to]", ARROW_DOWN)
    firefox.find("#figure-flow path")
