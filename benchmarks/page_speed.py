"""Measures the CPU time that Chromium takes to open HTML reports and to filter their episodes.

`report_scale.py --keep FOLDER` makes pages of two sizes to give it.
"""

import argparse
import shutil
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

ADDRESSES = {
    "open": "",
    "list": "#episodes",
    "filter": "#episodes?verdict=success&level=mixed",
    "search": "#episodes?text=the+mug",
}
# The second frame begins once the first has been drawn.
DRAWN = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def timings(page: Page, path: Path) -> Iterator[tuple[str, float]]:
    """Yields the CPU seconds of each step in `ADDRESSES`, which other programs disturb least."""
    session, spent = page.context.new_cdp_session(page), 0.0
    session.send("Performance.enable")
    for name, address in ADDRESSES.items():
        page.goto(path.resolve().as_uri() + address)
        page.wait_for_selector("body[data-ready]")
        page.evaluate(DRAWN)
        metrics = session.send("Performance.getMetrics")["metrics"]
        total = next(one["value"] for one in metrics if one["name"] == "ProcessTime")
        yield name, total - spent
        spent = total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, nargs="+", metavar="FILE.html")
    pages, first = parser.parse_args().pages, dict[str, float]()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for path in pages:
            with browser.new_page() as page:
                times = dict(timings(page, path))
            first = first or times
            figures = (f"{name} {s:.2f} s ({s / first[name]:.1f}x)" for name, s in times.items())
            print(f"{path.name}, {path.stat().st_size / 2**20:.1f} MiB: {', '.join(figures)}")


if __name__ == "__main__":
    main()
