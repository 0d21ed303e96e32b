"""The HTML report, in a real browser."""

import json
import shutil

import pytest

from harness import ROOT, rei, write_episodes

FIXTURES = ROOT / "tests/fixtures"
NASTY = '=cmd|"</script><img src=x onerror=document.title=1>" \\input{x} $&_ \x1b[31m'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    dataset = folder / "episodes.jsonl"
    write_episodes(dataset, *[NASTY, "idle", "idle", "work"] * 15)
    header = json.dumps({"version": 1, "name": NASTY, "note": NASTY})[1:-1]
    dataset.write_text(dataset.read_text().replace('"version": 1', header))
    options = ("--planner", "moody", "--method", "none", "--dataset", dataset)
    assert rei("eval", *options, "--out", folder / "run").returncode == 0
    return folder / "run"


def test_the_html_report_in_a_browser(run, tmp_path):
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    from playwright.sync_api import expect, sync_playwright

    for name, path in (("nasty", run), ("grounded", FIXTURES / "run-v1")):
        assert rei("report", path, "--out", tmp_path / f"{name}.html").returncode == 0
    with sync_playwright() as playwright:
        page, faults, fetched = (
            playwright.chromium.launch(executable_path=program).new_page(),
            [],
            [],
        )
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: fetched.append(request.url))
        page.goto((tmp_path / "nasty.html").as_uri())
        expect(page.locator("#count")).to_have_text("1\u201350 of 60")
        assert NASTY in page.locator("#episode").text_content()
        assert (page.locator("img").count(), page.title()[:10]) == (0, "rei report")
        page.click("#next")
        expect(page.locator("#list li")).to_have_count(10)
        page.select_option("#verdict", "execution_error")
        page.fill("#search", "IDLE")
        expect(page.locator("#count")).to_have_text("1\u201330 of 30")
        page.locator(".map button").first.click()
        expect(page.locator("#count")).to_have_text("1\u201315 of 15")
        expect(page.locator("#episode li").last).to_have_text("put down the mug ✓")
        page.goto((tmp_path / "grounded.html").as_uri())
        expect(page.locator("#episode")).to_contain_text("Taken to mean")
    assert (faults, len(fetched)) == ([], 2)
