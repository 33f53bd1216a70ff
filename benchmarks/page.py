"""A report in Chromium: the time until it is ready, and the median time to switch k. Prints JSON: `page.py FILE`."""

import json
import shutil
import statistics
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_SWITCH = """async (position) => {
  const menu = document.querySelector("#switch select[name=k]");
  const start = performance.now();
  menu.selectedIndex = position;
  menu.dispatchEvent(new Event("change", { bubbles: true }));
  const isOnScreen = ({ top, bottom }) => top < innerHeight && bottom > 0;
  const isBlank = (chart) => isOnScreen(chart.getBoundingClientRect()) && !chart.querySelector("svg .role-mark");
  do await new Promise(requestAnimationFrame);
  while ([...document.querySelectorAll("#clusters .chart")].some(isBlank));
  return (performance.now() - start) / 1000;
}"""


def measure(file):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        start = time.perf_counter()
        page.goto(Path(file).as_uri())
        page.wait_for_selector("html[data-ready]", state="attached")
        ready = time.perf_counter() - start
        page.locator("#clusters").evaluate("section => section.scrollIntoView()")
        return {"ready": ready, "switch": statistics.median(page.evaluate(_SWITCH, position) for position in range(9))}


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1])))
