"""The page in Chromium, driven as a reader would: by pointer, finger and keyboard."""

import json
import shutil
import struct
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from scipy.optimize import linear_sum_assignment

import ksweep
from ksweep.report import undrawn_rows
from ksweep.result.names import cluster_names
from studies import CONFIGS, write_study

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
MARKS = "svg .role-mark > *"
DESKTOP = {"viewport": {"width": 1280, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
WARD = "raw/hierarchical(ward.D2)/k=3"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


def ready(page):
    page.wait_for_selector("html[data-ready]", state="attached")
    return page


@pytest.fixture
def show(browser):
    """Opens a report. A test fails if the page complains, or asks for anything but itself and its stamp."""
    pages = []
    faults = []

    def note_request(request):
        if not request.url.startswith("data:") and not any(
            name in request.url for name in ("/report.html", "stamp.svg")
        ):
            faults.append(request.url)

    def open_report(files, address="", device=DESKTOP):
        page = browser.new_page(permissions=["clipboard-read"], **device)
        pages.append(page)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", note_request)
        page.goto((files.path / "report.html").as_uri() + address)
        return ready(page)

    yield open_report
    for page in pages:
        page.close()
    assert not faults


def drawn(page, figure):
    """Scrolls to a figure, and gives its marks."""
    page.locator(figure).scroll_into_view_if_needed()
    page.wait_for_selector(f"{figure} {MARKS}", state="attached")
    return page.locator(f"{figure} {MARKS}")


def colours(page, figure):
    return drawn(page, figure).evaluate_all("marks => marks.map(mark => mark.getAttribute('fill'))")


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def top(page, selector):
    """After two frames, by which time the browser has done any scrolling of its own."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator(selector).bounding_box()["y"]


def row_of(files, name):
    return files.details.rows.ids.index(name)


def find(page, box, text):
    page.click(f"{box} input.find", click_count=3)
    page.keyboard.type(text)


@pytest.mark.parametrize("study", ["chinese", "odd"])
def test_printing_draws_every_chart_and_opens_every_table(show, request, study):
    page = show(request.getfixturevalue(study))
    assert page.locator(".chart svg").count() < page.locator(".chart").count()
    page.evaluate(
        "addEventListener('beforeprint', () => window.closed_ = document.querySelector('details:not([open])'))"
    )
    page.pdf(page_ranges="1")
    counts = page.locator(".chart").evaluate_all(f"charts => charts.map(one => one.querySelectorAll('{MARKS}').length)")
    assert len(counts) > 20 and min(counts) > 1
    assert page.locator(".flow svg").count() == 2
    assert page.evaluate("window.closed_ === null") and page.locator("details[open]").count() == 0


def test_the_switch_changes_scatter_map_profile_and_members(show, poverty):
    page = show(poverty, "#clusters")
    figures = ("#figure-scatter", "#figure-map", "#figure-profile")
    before = [colours(page, figure) for figure in figures]
    page.select_option("[name=pipeline]", "raw")
    page.select_option("[name=algorithm]", "Ward's method")
    page.select_option("[name=k]", "3")
    assert all(colours(page, figure) != old for figure, old in zip(figures, before, strict=True))
    dots = colours(page, "#figure-scatter")[:97]
    assert sorted(map(dots.count, set(dots))) == [22, 30, 45]  # R's ward.D2
    page.locator(".members").scroll_into_view_if_needed()
    expect(page.locator(".members tbody tr")).to_have_count(97)
    page.select_option(".members select", "1")
    expect(page.locator(".members tbody tr")).to_have_count(45)
    page.click("#switch button")
    assert [colours(page, figure) for figure in figures] == before


def test_the_map_stays_put_when_k_changes_by_pointer_and_keyboard(show, poverty):
    page = show(poverty)
    page.click("nav >> text=Map")
    expect(page.locator(f"#figure-map {MARKS}").first).to_be_attached()
    start = top(page, "#figure-map")
    assert 46 < top(page, "#map h2") < start < 200
    page.mouse.click(*middle(page.locator("[name=k]")))
    page.keyboard.press("End")
    page.keyboard.press("Enter")
    expect(page.locator("#figure-map .legend li")).to_have_count(8 + 1)
    assert top(page, "#figure-map") == pytest.approx(start, abs=2)
    for key in ("ArrowUp", "ArrowUp", "Shift+Tab", "Home", "Shift+Tab", "Home", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
        assert top(page, "#figure-map") == pytest.approx(start, abs=2), key
    expect(page.locator("#figure-map .legend li")).to_have_count(poverty.results.candidate().k + 1)


def test_the_choice_the_place_the_search_and_open_tables_last(show, poverty):
    page = show(poverty, f"#at=members&candidate={WARD}")
    page.click("#table-medians summary")
    find(page, ".members", "JAP")
    page.focus("[name=k]")
    page.keyboard.press("ArrowDown")
    page.wait_for_url("**k=4")
    place = top(page, ".members")
    for reloads in (False, True):
        if reloads:
            page.reload()
            ready(page)
        expect(page.locator("[name=k]")).to_have_value("4")
        expect(page.locator(".members tbody td:first-child")).to_have_text(["Japan"])
        assert page.locator("#table-medians[open]").count() == 1
        assert top(page, ".members") == pytest.approx(place, abs=2)
    assert page.url.endswith("#at=clusters&candidate=raw/hierarchical(ward.D2)/k=4")


def test_pointing_or_searching_marks_a_row_in_every_space_and_on_the_map(show, poverty):
    page = show(poverty, "#map")
    row = row_of(poverty, "Mexico")
    own = colours(page, "#figure-spaces")
    page.mouse.move(*middle(drawn(page, "#figure-spaces").nth(row)))
    expect(page.locator("#tip")).to_contain_text("Mexico")
    expect(page.locator(f"#figure-spaces .marker[data-row='{row}']")).to_have_count(4)
    expect(page.locator(f"#figure-map .marker[data-row='{row}']")).to_have_count(1)
    last_dot = drawn(page, "#figure-spaces").nth(3 * 97 + row)
    assert middle(page.locator("#figure-spaces .marker").last) == pytest.approx(middle(last_dot), abs=1)

    find(page, "#figure-spaces", "sierra leone")
    expect(page.locator("#figure-spaces .found")).to_contain_text("Sierra_Leone is in cluster")
    expect(page.locator(f"#figure-spaces .marker[data-row='{row_of(poverty, 'Sierra_Leone')}']")).to_have_count(4)

    page.click("#figure-spaces >> text=The chosen clusters >> nth=0")
    assert own != own[:97] * 4 == colours(page, "#figure-spaces")


def test_the_flow_lists_every_row_that_moves(show, poverty):
    page = show(poverty, "#flows")
    names = [candidate.name for candidate in poverty.results.candidates]
    for first, second in np.random.default_rng(0).choice(len(names), (6, 2), replace=False):
        page.select_option("[name=flow_from]", str(first))
        page.select_option("[name=flow_to]", str(second))
        counts = pd.crosstab(poverty.labels[names[first]], poverty.labels[names[second]]).to_numpy()
        moved = 97 - counts[linear_sum_assignment(counts, maximize=True)].sum()
        for _ in range(page.locator("#table-flow td > button").count()):
            page.click("#table-flow td > button >> nth=0")
        cells = page.locator("#table-flow td:last-child").all_inner_texts()
        assert len({name for cell in cells for name in cell.split(", ")}) == moved
        assert page.locator("#figure-flow path").count() == np.count_nonzero(counts)
    assert page.locator("#figure-flow-by-k rect").count() == sum(range(1, 9))


def test_candidates_are_sorted_filtered_and_copied_and_a_curve_is_hidden_and_saved(show, poverty):
    page = show(poverty, "#table-scores")
    page.select_option("#table-scores .controls select >> nth=0", "pca")
    for _ in ("rising", "falling"):
        page.click("#table-scores th:has-text('Silhouette') button")
    page.click("#table-scores .copy")
    head, *lines = (line.split("\t") for line in page.evaluate("navigator.clipboard.readText()").splitlines())
    widths = [one.scores["silhouette"] for one in poverty.results.candidates if one.pipeline == "pca" and one.k > 1]
    column = head.index("Silhouette ↑")
    assert [line[column] for line in lines] == [*(f"{width:.3f}" for width in sorted(widths, reverse=True)), "–", "–"]

    figure = "#figure-r2-by-k"
    both = drawn(page, figure).count()
    page.click(f"{figure} .legend button >> nth=0")
    expect(page.locator(f"{figure} {MARKS}")).to_have_count(both - 4 * (8 + 1))  # eight points and a line a panel
    with page.expect_download() as download:
        page.click(f"{figure} .save")
    png = download.value.path().read_bytes()
    assert download.value.suggested_filename == "r2-by-k.png" and png.startswith(b"\x89PNG")
    assert struct.unpack(">I", png[16:20])[0] > 2000 and len(png) > 50_000
    assert page.locator(".table").count() == page.locator(".table .copy").count()
    assert page.locator("figure").count() == page.locator("figure .save").count()


def test_any_row_of_a_long_table_is_found_or_accounted_for(show, long_table):
    page = show(long_table, "#members")
    lines = page.locator(".members tbody tr")
    expect(lines).to_have_count(200)
    page.mouse.move(*middle(page.locator(".members .scroll")))
    page.mouse.wheel(0, 10_000)
    expect(lines).to_have_count(400)

    labels = long_table.labels[long_table.results.chosen]
    late = next(name for name in labels.index[::-1] if name not in long_table.details.rows.ids)
    for text, name in ((late, late), ("sao tome", "São Tomé")):
        find(page, ".members", text)
        expect(lines.locator("td:first-child")).to_have_text([name])
        expect(lines.locator(".chip")).to_have_text([str(labels[name])])
    find(page, ".members", "r19990")
    expect(page.locator(".members output")).to_contain_text("r19990 was left out, as it has no value for a")
    find(page, ".members", "r19991")
    expect(page.locator(".members output")).to_contain_text("No row here has that name")
    assert "r19991" not in json.dumps(page.evaluate("import('data').then(({ pageData }) => pageData.rows)"))
    page.locator("#flows").scroll_into_view_if_needed()
    expect(page.locator("#figure-flow output")).to_contain_text("of 19,998 rows move")


def test_odd_names_stay_text_in_figures_tips_and_copies(show, odd):
    page = show(odd, "#figure-boxes")
    drawn(page, "#figure-boxes")
    for name in ("GDP.pc", "a[1]", "健康类", "</script><b>", "toString"):
        expect(page.locator("#figure-boxes .panels")).to_contain_text(name)
    page.mouse.move(*middle(drawn(page, "#figure-scatter").nth(1)))
    expect(page.locator("#tip")).to_contain_text("<b>x</b>")
    page.locator(".members").scroll_into_view_if_needed()
    page.click(".members .copy")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "\n'=1+1\t" in copied and "\n</script>\t" in copied


def test_a_row_under_a_centre_can_be_pointed_at(show, poverty):
    page = show(poverty, "#figure-scatter")
    marks = drawn(page, "#figure-scatter")
    spots = np.array(marks.evaluate_all("marks => marks.map(mark => [mark.__data__.x, mark.__data__.y])"))
    distances = np.linalg.norm(spots[:97, None] - spots[97 : 97 + poverty.results.candidate().k], axis=2).min(axis=1)
    page.mouse.move(*middle(marks.nth(int(distances.argmin()))))
    assert distances.min() < 12  # the diamond reaches 15 pixels
    expect(page.locator("#tip")).to_contain_text(poverty.details.rows.ids[distances.argmin()])


def test_a_phone_shows_headings_counts_and_what_is_tapped(show, chinese):
    page = show(chinese, device=PHONE)
    page.tap("nav >> text=地图")
    expect(page.locator(f"#figure-map {MARKS}").first).to_be_attached()
    assert top(page, "#map h2") >= page.locator("#switch").bounding_box()["height"]
    tips = page.locator(f"#figure-map {MARKS}").evaluate_all("marks => marks.map(mark => mark.__data__.tooltip)")
    assert not [tip for tip in tips if any(letter.isascii() and letter.islower() for letter in tip)]

    for figure in ("#figure-sizes", "#figure-scatter"):
        drawn(page, figure)
        boxes = page.locator(f"{figure} svg text").evaluate_all("all => all.map(one => one.getBoundingClientRect())")
        assert min(box["height"] for box in boxes) >= 10 and max(box["right"] for box in boxes) <= 390
    x, y = middle(drawn(page, "#figure-scatter").nth(row_of(chinese, "墨西哥")))
    page.touchscreen.tap(x + 9, y + 9)
    expect(page.locator("#tip")).to_contain_text("墨西哥")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_page_that_was_open_before_any_watching_reloads_and_keeps_its_place(show, tmp_path):
    ksweep.run(write_study(tmp_path, "k: 2"), out=tmp_path / "out #1")
    page = show(ksweep.load(tmp_path / "out #1").files, "#figure-scatter")
    page.mouse.wheel(0, -70)
    page.wait_for_function("history.state.place[0].top > 60")
    place = top(page, "#figure-scatter")
    words = ["run", write_study(tmp_path, "k: 3"), "--out", tmp_path / "out #1", "--watch"]
    with subprocess.Popen([sys.executable, "-m", "ksweep", *words], stdout=subprocess.DEVNULL) as watching:
        try:
            expect(page.locator("#figure-scatter .legend li")).to_have_count(3, timeout=60_000)
        finally:
            watching.kill()
    assert top(ready(page), "#figure-scatter") == pytest.approx(place, abs=2)


def copied_lines(page, block):
    page.click(f"{block} .copy")
    return [line.split("\t") for line in page.evaluate("navigator.clipboard.readText()").splitlines()]


@pytest.fixture(scope="module")
def named_two_ways(run):
    """Two pipelines that hardly agree, and whose clusters are named by one rule."""
    pipelines = {"crime": [{"select": ["Murder", "Rape"]}, "scale"], "towns": [{"select": ["UrbanPop"]}]}
    report = {"names": {"by": "Assault", "labels": ["calm", "mixed", "rough"]}}
    return run({"pipelines": pipelines, "k": 3, "report": report}, CONFIGS / "data/usarrests.csv")


@pytest.mark.parametrize("study", ["named_two_ways", "countries"])
def test_the_legend_names_every_dot_rightly_and_the_flow_pairs_like_colours(show, request, study):
    files = request.getfixturevalue(study)
    page = show(files, "#figure-spaces")
    legend = page.locator("#figure-spaces .legend li").evaluate_all(
        "all => all.map(one => [one.firstChild.getAttribute('style').split(':')[1], one.textContent])"
    )
    leaders = [files.results.candidate(name) for name in files.results.choice.ranking]
    fills = np.reshape(colours(page, "#figure-spaces"), (2, -1))
    for leader, own in zip(leaders, fills, strict=True):
        meanings = {colour: text for colour, text in legend if "In “" not in text}
        meanings |= {colour: text for colour, text in legend if f"In “{leader.pipeline}”" in text}
        names = np.array(cluster_names(files, leader.name))[files.labels[leader.name].to_numpy(int) - 1]
        assert all(meanings[fill].endswith(f" {name}") for fill, name in zip(own, names, strict=True))
    page.locator("#flows").scroll_into_view_if_needed()
    expect(page.locator("#figure-flow output")).to_contain_text(f"{(fills[0] != fills[1]).sum()} of")
    expect(page.locator("#figure-flow svg")).to_contain_text(leaders[1].pipeline)


def test_copy_gives_a_whole_cluster_unrounded(show, long_table):
    other = next(one for one in long_table.results.candidates if one.name != long_table.results.chosen)
    page = show(long_table, f"#at=members&candidate={other.name}")
    page.select_option(".members select", "2")
    head, *lines = copied_lines(page, ".members")
    labels = long_table.labels[other.name]
    assert {line[0] for line in lines} == set(labels.index[labels == 2]) and len(lines) == other.sizes[1]
    rows = long_table.details.rows
    assert float(lines[0][head.index("a")]) == rows.columns["a"][rows.ids.index(lines[0][0])]
    page.click(".members th:has-text('b') >> nth=-1")
    expect(page.locator(".members .partial")).to_contain_text("the largest and the smallest may be missing")
    find(page, ".members", labels.index[labels == 1][-1])
    expect(page.locator(".members output")).to_contain_text("is in cluster 1")


def test_a_list_that_is_not_whole_says_so_on_the_page_and_in_the_copy(show, run, blobs, monkeypatch):
    monkeypatch.setattr(undrawn_rows, "_MOST_ROWS", 0)
    page = show(run({"pipelines": {"raw": []}, "k": 3}, blobs([f"r{i}" for i in range(6000)])), "#members")
    page.select_option(".members select", "1")
    warning, _, *lines = copied_lines(page, ".members")
    assert f"only {len(lines):,} of these 2,000 rows" in warning[0]
    expect(page.locator(".members .partial")).to_have_text(warning[0])


def test_copied_ids_keep_their_zeros_in_a_spreadsheet_and_filled_values_are_marked(show, run, blobs, tmp_path):
    table = blobs(["0032", "1-2", "1e5", "U.S.A.", *(f"{i:04}" for i in range(100, 108))])
    table.loc[3, "a"] = None
    page = show(run({"dataset": {"id": "id", "missing": "mean"}, "k": 3}, table), "#members")
    page.click(".members .copy")
    pasted = page.evaluate(
        "navigator.clipboard.read().then(([one]) => one.getType('text/html')).then(one => one.text())"
    )
    find(page, ".members", "usa")
    expect(page.locator(".members tr:has(.filled) td:first-child")).to_have_text(["U.S.A."])
    office = shutil.which("soffice") or pytest.skip("needs LibreOffice on PATH")
    (tmp_path / "pasted.html").write_text(f'<html><meta charset="utf-8"><body>{pasted}</body></html>', encoding="utf-8")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--infilter=HTML (StarCalc)", "--convert-to", "xlsx", "pasted.html"]
    subprocess.run([office, profile, *convert], cwd=tmp_path, check=True, capture_output=True)
    head, *rows = openpyxl.load_workbook(tmp_path / "pasted.xlsx").active.values
    sheet = pd.DataFrame(rows, columns=head)
    assert sheet["id"].tolist() == table["id"].tolist() and sheet["b"].tolist() == pytest.approx(table["b"].tolist())


def test_print_repeats_a_long_tables_headings_and_says_what_is_filtered(show, poverty, tmp_path):
    to_text = shutil.which("pdftotext") or pytest.skip("needs pdftotext on PATH")
    page = show(poverty, "#table-scores")
    page.select_option("#table-scores select >> nth=1", "k-means")
    others = page.locator("section:not(#comparison), #comparison .part > :not(#table-scores)")
    others.evaluate_all("all => all.forEach(one => one.remove())")
    page.pdf(path=tmp_path / "report.pdf", width="210mm", height="110mm")
    printed = subprocess.run([to_text, tmp_path / "report.pdf", "-"], capture_output=True, text=True, check=True).stdout
    with_rows = [sheet for sheet in printed.split("\f") if sheet.count("k-means") > 2]
    assert len(with_rows) > 1 and all("Silhouette" in sheet for sheet in with_rows)
    assert "Only where Algorithm = k-means: 32 of 64" in printed


def test_a_switched_view_names_its_candidate_and_a_row_is_marked_in_the_tree(show, poverty):
    page = show(poverty, f"#at=clusters&candidate={WARD}")
    captions = page.locator(".switched .caption").all_inner_texts()
    assert len(captions) > 8 and all("raw · Ward's method · k\xa0=\xa03" in caption for caption in captions)
    expect(page.locator("#clusters .warning")).to_contain_text("InfantDeath holds")
    expect(page.locator("#clusters pre")).to_have_text(
        'choose: {pipeline: raw, algorithm: "hierarchical(ward.D2)", k: 3}'
    )
    page.locator(".members").scroll_into_view_if_needed()
    find(page, ".members", "Albania")
    for figure in ("#figure-dendrogram", "#figure-silhouettes"):
        drawn(page, figure)
        expect(page.locator(f"{figure} .marker")).to_have_attribute("data-row", str(row_of(poverty, "Albania")))


def test_a_unit_of_a_panel_has_its_path_also_if_it_never_moved(show, run, blobs):
    table = blobs([f"unit {i % 6}" for i in range(24)]).assign(year=[2001 + i // 6 for i in range(24)])
    table.loc[23, ["a", "b"]] = 0
    files = run({"dataset": {"id": "id", "period": "year"}, "k": 3}, table)
    page = show(files, "#paths")
    expect(page.locator("#paths tbody td").first).to_have_text("unit 5")
    find(page, "#paths", "unit 1")
    label = str(files.labels[files.results.chosen]["unit 1 2001"])
    expect(page.locator("#paths tbody td")).to_have_text(["unit 1", *[label] * 4])
    drawn(page, "#figure-scatter")
    expect(page.locator("#figure-scatter .trail text")).to_have_text(["2001", "2004"])
