"""The HTML report of a run and of a sweep, in a real browser."""

import base64
import gzip
import io
import json
import re
import shutil
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest

import synthetic_sweep
from harness import ROOT, records, rei
from rei_bench.report import summarise
from rei_bench.report.page import write_html, write_sweep_html
from rei_bench.report.run import read_run
from rei_bench.report.sweep.runs import read_runs
from rei_bench.report.sweep.summary import summarise_sweep
from rei_bench.report.web import cells, packing
from rei_bench.report.web.selection import FILTERS
from rei_bench.report.web.transcripts import explanation
from rei_bench.scoring.causes import Cause
from rei_data import CONTEXTS, LEVELS

FIXTURES = ROOT / "tests/fixtures"
NASTY = '=cmd|"</script><img src=x onerror=document.title=1>" \\input{x} $&_ \x1b[31m'
NASTY_RUN = "<img src=x onerror=document.title=1> a&b=c#d+e%20é" + "x" * 60
CONDITIONS = [f"{context}-{level}" for context in CONTEXTS for level in LEVELS]
# The planner "moody" solves only "work" and crashes on "crash". "symbolic" solves only the last.
REQUESTS = (NASTY, "idle", "work", "crash", "work", "idle", "Put the mug on the shelf.")
PHONE = {"width": 360, "height": 740}


def write_dataset(path):
    """Seven tasks in nine conditions, in each of which every request occurs once."""
    header, room, *rest = records(*REQUESTS)
    lines = [header | {"name": NASTY, "note": NASTY}, room, *rest[::2]]
    for number, episode in enumerate(rest[1::2]):
        for shift, condition in enumerate(CONDITIONS):
            turns = [{"speaker": "human", "text": REQUESTS[(number + shift) % len(REQUESTS)]}]
            lines.append(episode | {"condition": condition, "turns": turns})
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    write_dataset(dataset := folder / "episodes.jsonl")
    runs = {
        NASTY_RUN: ("--planner", "moody", "--method", "none"),
        "moody-1": ("--planner", "moody", "--method", "none", "--seed", 1),
        "symbolic": ("--planner", "symbolic", "--method", "grounded"),
    }
    for name, options in runs.items():
        done = rei("eval", *options, "--dataset", dataset, "--out", folder / "sweep" / name)
        assert (folder / "sweep" / name / "bag").is_dir(), done.stderr
    return folder / "sweep"


@pytest.fixture(scope="module")
def pages(sweep):
    """The address of each page, as `rei report` writes it."""
    commands = {
        "run": [sweep / NASTY_RUN],
        "sweep": [sweep],
        "published": [sweep, "--published"],
        "stored": [FIXTURES / "run-v1"],
    }
    for name, arguments in commands.items():
        done = rei("report", *arguments, "--out", sweep.parent / f"{name}.html")
        assert done.returncode == 0, done.stderr
    return {name: (sweep.parent / f"{name}.html").as_uri() for name in commands}


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, pages):
    """Opens a page. No page may raise, break its security policy or fetch anything."""
    context, faults = browser.new_context(), []

    def opened(name, fragment="", viewport=None):
        page, address = context.new_page(), pages.get(name, name)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda r: r.url.split("#")[0] == address or faults.append(r.url))
        if viewport:
            page.set_viewport_size(viewport)
        page.goto(address + fragment)
        page.wait_for_selector("body[data-ready]")
        return page

    yield opened
    context.close()
    assert faults == []


def query(page):
    return dict(parse_qsl(page.url.partition("#episodes?")[2]))


def focused(page, attribute="id"):
    return page.evaluate("name => document.activeElement.getAttribute(name)", attribute)


def travel(page, steps):
    """Presses Back or Forward, and waits until the page has answered."""
    script = """steps => new Promise((done) => {
        addEventListener("popstate", () => done(), { once: true });
        history.go(steps);
    })"""
    page.evaluate(script, steps)


def tab_to(page, selector):
    for _ in range(200):
        page.keyboard.press("Tab")
        if page.evaluate("s => document.activeElement.matches(s)", selector):
            return
    pytest.fail(f"Tab never reached {selector}")


def unpacked(html):
    data = re.search(r'id="data"[^>]*>([^<]*)', html)[1]
    return json.loads(gzip.decompress(base64.b64decode(data)))


def sweep_html(sweep):
    write_sweep_html(sweep, summarise_sweep(sweep), file := io.StringIO())
    return file.getvalue()


def assert_figures_match_their_lists(page):
    """Follows every figure's link, and counts the entries on all the pages of its list."""
    follow_all = """() => [...document.querySelectorAll("a[data-count]")].map((link) => {
        link.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
        const problems = document.getElementById("problems").textContent;
        let listed = 0;
        for (let next = true; next; next?.click()) {
            listed += document.querySelectorAll("#list li").length;
            next = document.querySelector("#pager [rel=next]");
        }
        return [link.getAttribute("href"), link.textContent, +link.dataset.count, listed, problems];
    })"""
    links = page.evaluate(follow_all)
    assert len({href for href, *_ in links}) > 25
    for href, text, count, listed, problems in links:
        assert (listed, problems) == (count, ""), href
        if shown := re.fullmatch(r"(\d+)|\d+\.\d(\d+)/\d+.*", text):
            assert int(shown[1] or shown[2]) == listed, href


@pytest.mark.parametrize("name", ["run", "sweep", "stored"])
def test_every_figure_leads_to_as_many_episodes_as_it_counts(visit, name):
    assert_figures_match_their_lists(visit(name))


def test_a_sweeps_page_has_the_figures_of_its_json(visit, sweep):
    page, summary = visit("sweep"), summarise_sweep(sweep)
    names = page.locator("[data-section]").evaluate_all("all => all.map(s => s.dataset.section)")
    assert {"heat-maps", "levels", "differences", "cost", "seeds", "causes", "implicit"} < {*names}
    assert page.inner_text("#setting").split()[:2] == ["protocolrei", 'data=cmd|"</script><img']
    assert "embedded" in page.inner_text("#setting")
    assert page.locator("#notes li").count() == len(summary.notes)
    script = "all => all.map(a => [a.getAttribute('href'), +a.dataset.count])"
    counts = {
        frozenset(parse_qsl(href.partition("?")[2])): count
        for href, count in page.locator("#results a[data-count]").evaluate_all(script)
    }
    for one in summary.configurations:

        def count(name=one.name, **filters):
            return counts[frozenset({"configuration": name, **filters}.items())]

        for condition, scores in one.conditions.items():
            context, level = condition.split("-")
            assert count(context=context, level=level, verdict="success") == scores.success
        for level, scores in one.levels.items():
            assert count(level=level, verdict="object_omission") == scores.object_omission
            assert count(level=level, verdict="execution_error") == scores.execution_error
        for part, scores in one.implicit.items():
            named = "yes" if part == "named" else "no"
            assert count(level="implicit", named=named, verdict="success") == scores.success
        assert all(count(cause=cause) == n for cause, n in one.total.causes.items() if n)
    (comparison,) = summary.comparisons
    whole = comparison.levels["all"]
    paired = {"name": comparison.configuration, "baseline": comparison.baseline}
    assert count(**paired) == whole.pairs == 126
    assert (count(**paired, change="gained"), count(**paired, change="lost")) == (36, 18)
    assert count(**paired, change="infrastructure_error") == whole.broken_pairs
    assert "+14.3" in page.inner_text("[data-section=differences]")


@pytest.mark.parametrize("name", ["run", "sweep"])
def test_a_rate_with_infrastructure_errors_has_the_rate_without_beside_it(visit, name):
    page = visit(name)
    tile = page.locator(".map a:has-text('†')").first
    assert re.fullmatch(r"28\.6\s+(2/7|4/14)\s+† 33\.3", tile.inner_text())
    assert "as failed" in page.locator(".footnote").first.inner_text()
    for part in page.locator("section:has(.caveat) > p").all_inner_texts():
        assert "counts infrastructure errors as failures" in part
    cell = page.locator("td.plot:has(.caveat)").first.inner_text()
    assert re.match(r"28\.6 .*† 33\.3 without \d infrastructure errors", cell, re.S)


def test_published_figures_come_on_request_and_are_marked(visit):
    assert "46.9" not in visit("sweep").inner_text("#results")
    page = visit("published")
    captions = page.locator("table:has-text('46.9') caption").all_inner_texts()
    assert len(captions) == 2
    assert all("real AI2-THOR" in caption for caption in captions)
    assert page.locator(".published a").count() == 0


@pytest.mark.parametrize("name", ["run", "sweep"])
def test_users_text_stays_text(visit, name):
    page = visit(name)
    assert NASTY[:-5] in page.text_content("#setting")
    assert NASTY_RUN in page.text_content("body")
    page.click("#to-episodes")
    assert NASTY in page.text_content("#episode")
    page.fill("#search", NASTY)
    page.keyboard.press("Enter")
    assert page.inner_text("#count") == ("9 episodes" if name == "run" else "27 episodes")
    assert (page.locator("img").count(), "rei report" in page.title()) == (0, True)


def test_filters_search_and_pages(visit):
    page = visit("run", "#episodes")
    assert page.inner_text("#count") == "1\u201350 of 63 episodes"
    page.click("#pager [rel=next]")
    assert (page.locator("#list li").count(), query(page)) == (13, {"page": "2"})
    page.select_option("#filter-verdict", "execution_error")
    page.locator("#search").press_sequentially("IDLE")
    page.wait_for_url("**text=IDLE")
    assert query(page) == {"verdict": "execution_error", "text": "IDLE"}
    assert page.inner_text("#count") == "18 episodes"
    page.click("#chips a:has-text('Text')")
    page.click("#outcomes a:has-text('success')")
    assert (page.inner_text("#count"), query(page)) == ("18 episodes", {"verdict": "success"})
    assert page.locator("#plan li").last.inner_text() == "put down the mug ✓"
    assert "taken to mean" in visit("stored", "#episodes").inner_text("#episode").lower()


def test_a_link_can_be_sent_and_back_and_forward_retrace_the_way(visit):
    page = visit("sweep")

    def seen(page=page):
        menus = page.locator("select").evaluate_all("all => all.map(menu => menu.value)")
        is_listing = page.is_visible("#browser")
        return page.url, page.title(), is_listing and (page.inner_text("#browser"), menus)

    cell = page.locator("[data-section=causes] td.shaded a").first
    cell.scroll_into_view_if_needed()
    scrolled, way = page.evaluate("scrollY"), [seen()]
    for step in (
        cell.click,
        lambda: page.select_option("#filter-level", "mixed"),
        page.locator("#list a").nth(1).click,
        page.locator("#other-runs a").last.click,
    ):
        step()
        way.append(seen())
    assert len({url for url, *_ in way}) == 5
    for expected in way:
        assert seen(visit(*re.match(r"([^#]*)(.*)", expected[0]).groups())) == expected
    for expected in reversed(way[:-1]):
        travel(page, -1)
        assert seen() == expected
    assert page.evaluate("scrollY") == scrolled > 0
    assert focused(page, "href") == cell.get_attribute("href")
    for expected in way[1:]:
        travel(page, 1)
        assert seen() == expected


@pytest.mark.parametrize(
    ("fragment", "problem", "count"),
    [
        ("#episodes?run=gone", "no “gone” under “Run”", "No episode matches"),
        ("#episodes?run=symbolic&episode=t9/x", "no episode “t9/x”", "63 episodes"),
        ("#episodes?episode=t0/short-mixed&in=gone", "in the run “gone”", "189 episodes"),
        ("#episodes?level=%E0%A4%A", "under “Level”", "No episode matches"),
        ("#episodes?__proto__=1&constructor", "unknown filter", "189 episodes"),
        ("#episodes?page=99", "no page 99", "151\u2013189 of 189 episodes"),
        ("#episodes?page=-1", "not a page number", "1\u201350 of 189 episodes"),
        ("#episodes?level=mixed&level=explicit", "twice", "63 episodes"),
        ("#episodes?change=lost", "names no baseline", "189 episodes"),
        ("#episodes?baseline=<img src=x>", "no “<img src=x>”", "No episode matches"),
        ("#episo", "no part called “episo”", ""),
    ],
)
def test_a_stale_or_garbled_address_says_what_is_wrong(visit, fragment, problem, count):
    page = visit("sweep", fragment)
    assert problem in page.inner_text("#problems")
    assert page.text_content("#count").endswith(count)
    assert page.is_visible("#results") == (not count)
    page.click("#to-episodes")
    assert not page.is_visible("#problems")


def test_an_episode_states_its_cause_and_links_to_the_same_task(visit, sweep):
    page = visit("sweep", "#episodes?in=symbolic&episode=t1/standard-explicit")
    assert page.inner_text("#cause") == Cause.NO_REQUEST.explanation
    assert page.locator("#other-conditions li > * > span").all_inner_texts() == CONDITIONS
    page.click("#other-conditions a:has-text('standard-implicit')")
    assert query(page)["episode"] == "t1/standard-implicit"
    assert page.locator("#other-runs a").count() == 2
    page.click("#other-runs a:has-text('onerror')")
    assert query(page).items() >= {"in": NASTY_RUN, "episode": "t1/standard-implicit"}.items()
    assert page.inner_text("#cause") == Cause.INFRASTRUCTURE.explanation
    assert "on purpose" in page.inner_text("#episode")
    page.click("text=List all 27 episodes of t1")
    assert page.inner_text("#count") == "27 episodes"


@pytest.mark.parametrize("viewport", [None, PHONE])
def test_the_keyboard_alone_gets_to_an_episode_and_back(visit, viewport):
    page = visit("sweep", viewport=viewport)

    def press(key):
        page.keyboard.press(key)
        script = """() => {
            const { top, bottom } = document.activeElement.getBoundingClientRect();
            return [getComputedStyle(document.activeElement).outlineStyle, top >= -1, bottom <= innerHeight + 1];
        }"""  # noqa: E501
        assert page.evaluate(script) == ["solid", True, True]

    tab_to(page, "#contents a[href='#levels']")
    press("Enter")
    press("Tab")
    assert focused(page, "aria-label").startswith("14.3: 3 of 21 episodes, configuration ")
    press("Enter")
    assert focused(page) == "episodes-heading"
    tab_to(page, "#list a")
    press("Enter")
    assert focused(page) == "episode-heading"
    press("Shift+Tab")
    press("Enter")
    assert focused(page, "rel") == "next"
    press("Enter")
    assert focused(page) == "episode-heading"  # The third episode is the last.
    press("Escape")
    assert focused(page, "href") == page.locator("#list a").nth(2).get_attribute("href")
    assert "episode" not in query(page)


def test_all_that_takes_the_focus_has_a_name(visit):
    page = visit("sweep", "#episodes?level=mixed")
    script = """all => all.filter((one) => !(one.labels?.length || one.matches("a[href]")
        && (one.ariaLabel || /[a-z]{3}/i.test(one.textContent)))).map((one) => one.outerHTML)"""
    assert page.locator("a, select, input, button").evaluate_all(script) == []


@pytest.mark.parametrize("name", ["run", "published"])
def test_nothing_scrolls_sideways_on_a_phone(visit, name):
    page = visit(name, viewport=PHONE)

    def overflow():
        page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
        return page.evaluate("document.documentElement.scrollWidth - innerWidth")

    assert overflow() <= 0
    for link in (".map a", "#chips a", "#outcomes a", "#list a"):
        page.locator(link).first.click()
        assert overflow() <= 0, link
    assert (page.is_visible("#episode"), page.is_visible("#list")) == (True, False)
    page.click("#close")
    assert (page.is_visible("#episode"), page.is_visible("#list")) == (False, True)


def test_a_run_with_no_episode_yet_has_a_page(visit, sweep, tmp_path):
    with (tmp_path / "empty.html").open("w", encoding="utf-8") as file:
        write_html(replace(read_run(sweep / "symbolic"), rows=[]), file)
    page = visit((tmp_path / "empty.html").as_uri())
    assert "incomplete: 0 of 63" in page.inner_text("#notes")
    page.click("#to-episodes")
    assert page.inner_text("#count") == "No episode matches"


def test_a_damaged_file_says_so_and_keeps_its_results(browser, sweep):
    page = browser.new_page()
    page.set_content(sweep_html(read_runs(sweep)).replace('stream">H4sI', 'stream">AAAA'))
    assert "the file is damaged" in page.locator("#problems p").inner_text()
    assert page.locator(".map").first.is_visible()


def test_each_dialogue_is_stored_once(sweep):
    dialogues = unpacked(sweep_html(read_runs(sweep)))["columns"]["dialogue"]
    assert (len(dialogues["values"]), len(dialogues["codes"])) == (len(set(REQUESTS)), 189)


def test_episodes_keep_their_dialogues_if_the_bag_is_in_another_order(sweep):
    run = read_run(sweep / "moody-1")
    write_html(replace(run, rows=run.rows[::-1]), file := io.StringIO())
    columns = unpacked(file.getvalue())["columns"]
    dialogues, verdicts = (
        [c["values"][n] for n in c["codes"]] for c in map(columns.get, ("dialogue", "verdict"))
    )
    assert [turns == [["human", "work"]] for turns in dialogues] == [
        v == "success" for v in verdicts
    ]
    assert verdicts.count("success") == summarise(run)["total"]["success"]


def test_a_mistaken_target_is_named_in_the_sentence():
    missed = synthetic_sweep.row(0, verdict="object_omission", target="WineBottle")
    assert explanation(missed) == Cause.WRONG_TARGET.explanation
    mistaken = missed._replace(taken_for_target="Cup")
    assert explanation(mistaken) == "The wine bottle was meant, but the cup was taken for it."


@pytest.mark.parametrize("darkest", [cells.BLUE, cells.ORANGE, cells.PURPLE])
def test_shades_read_by_lightness_alone_and_their_text_has_contrast(darkest):
    lighter = 1.0
    for percent in range(0, 101, 2):
        fill, ink = re.findall(r"#(\w+)", cells.shade(percent / 100, darkest))
        linear = [v / 3294 if v < 11 else ((v + 14) / 269) ** 2.4 for v in bytes.fromhex(fill)]
        light = 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]
        assert light < lighter
        assert (1.05 / (light + 0.05) if ink == "fff" else (light + 0.05) / 0.05) >= 4.5
        lighter = light


def test_a_sweep_of_uneven_runs_has_a_page_whose_figures_all_lead_somewhere(
    visit, tmp_path, monkeypatch
):
    """The runs differ in their conditions, one is all errors, and one has played nothing."""
    made = synthetic_sweep
    uneven = made.sweep(
        made.run([made.row(0, "standard-implicit"), made.row(0, "topic-mixed")]),
        made.run([made.row(0, "topic-mixed", "infrastructure_error")], method="tocc"),
        made.run([made.row(1, "short-explicit", "execution_error")], method="cot"),
        made.run([], planned=3, method="cot", seed=1),
        made.run([], planned=3, method="ap"),
    )
    monkeypatch.setattr(packing, "read_transcripts", lambda run: ())
    (tmp_path / "uneven.html").write_text(sweep_html(uneven), encoding="utf-8")
    page = visit((tmp_path / "uneven.html").as_uri())
    assert "† no rate" in page.inner_text(".map:has(caption:text('tocc'))")
    assert "topic" in page.locator(".map").first.inner_text()
    assert_figures_match_their_lists(page)


def test_the_manual_lists_every_filter():
    manual = (ROOT / "docs/report-page.md").read_text()
    assert [key for key in FILTERS if f"`{key}`" not in manual] == []
