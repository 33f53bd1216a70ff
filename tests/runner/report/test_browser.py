import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
MARKS = "svg .role-mark > *"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def show(browser):
    """Opens a report. A test fails if the page complains, or asks for anything but itself."""
    page, faults = browser.new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.url.endswith("/report.html") or faults.append(request.url))

    def open_report(files):
        page.goto((files.path / "report.html").as_uri())
        page.wait_for_selector("html[data-ready]", state="attached")
        return page

    yield open_report
    page.close()
    assert not faults


def colours(page, figure):
    page.locator(figure).scroll_into_view_if_needed()
    page.wait_for_selector(f"{figure} {MARKS}", state="attached")
    return page.eval_on_selector_all(f"{figure} {MARKS}", "marks => marks.map(mark => mark.getAttribute('fill'))")


@pytest.mark.parametrize("study", ["countries", "chinese", "odd"])
def test_printing_draws_every_chart(show, request, study):
    page = show(request.getfixturevalue(study))
    assert page.locator(".chart svg").count() < page.locator(".chart").count()
    page.pdf()
    counts = page.eval_on_selector_all(
        ".chart", f"charts => charts.map(chart => chart.querySelectorAll('{MARKS}').length)"
    )
    assert len(counts) > 20 and min(counts) > 1


def test_the_switch_changes_scatter_map_profile_and_members(show, poverty):
    page, figures = show(poverty), ("#figure-scatter", "#figure-map", "#figure-profile")
    before = [colours(page, figure) for figure in figures]
    page.select_option("[name=pipeline]", "raw")
    page.select_option("[name=algorithm]", "hierarchical clustering (ward.D2)")
    page.select_option("[name=k]", "3")
    assert all(colours(page, figure) != old for figure, old in zip(figures, before, strict=True))
    dots = colours(page, "#figure-scatter")[:97]
    assert sorted(map(dots.count, set(dots))) == [22, 30, 45]  # R's ward.D2
    page.locator(".members").scroll_into_view_if_needed()
    expect(page.locator(".members tbody tr")).to_have_count(97)
    page.select_option(".members select", "1")
    expect(page.locator(".members tbody tr")).to_have_count(45)
    page.fill(".members input", "jap")
    expect(page.locator(".members tbody td:first-child")).to_have_text(["Japan"])
    page.click("#switch button")
    assert [colours(page, figure) for figure in figures] == before


def test_odd_names_stay_text_and_hovering_names_the_row(show, odd):
    page = show(odd)
    colours(page, "#figure-boxes")
    for name in ("GDP.pc", "a[1]", "健康类", "</script><b>", "toString"):
        expect(page.locator("#figure-boxes .panels")).to_contain_text(name)
    colours(page, "#figure-scatter")
    page.locator(f"#figure-scatter {MARKS}").nth(1).dispatch_event("pointermove")
    expect(page.locator("#tip")).to_contain_text("<b>x</b>")


def test_a_phone_needs_no_sideways_scrolling(show, chinese):
    page = show(chinese)
    page.set_viewport_size({"width": 375, "height": 700})
    colours(page, "#figure-map")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
