"""The tables and figures of a sweep, for sweeps of many shapes and with awkward names."""

import io
import re
import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import pytest

from rei_bench.report import summarise_sweep, sweep_figure
from rei_bench.report.sweep.exhibits import chosen_exhibits
from rei_bench.report.sweep.figures import sweep_as_pdf, sweep_as_svg
from rei_bench.report.sweep.latex import sweep_as_latex
from rei_bench.report.sweep.sections import Section, paginated
from rei_bench.report.sweep.text import sweep_as_markdown, sweep_as_text
from rei_core import InputError
from rei_data import ALL_CONDITIONS
from synthetic_sweep import grid, row, run, sweep

NAMES = ["_a_b 5% & $x^$ #1", "\\input{x} <i>|`~", "Müller-ß-β 通义", "[1] --x\x1b[31m", "w" * 200]
SHAPES = {
    "usual": lambda: grid(method=["none", "tocc", "grounded"], seed=[0, 1]),
    "harder": lambda: grid(
        trials=3, conditions=ALL_CONDITIONS[6:], planner=["dag", "symbolic", "oracle"]
    ),
    "one run": lambda: grid(conditions=["short-mixed"], planner=["symbolic"]),
    "awkward": lambda: grid(trials=4, broken=0.1, model=NAMES, seed=[0, 1]),
    "equal": lambda: sweep(*(run([row(0)], planner=name) for name in ("symbolic", "oracle"))),
    "unfinished": lambda: sweep(
        run([row(0, "short-implicit", "infrastructure_error")], planned=9),
        run([row(0)], method="tocc"),
        run([], planned=9, method="cot"),
    ),
    "unplayed": lambda: sweep(run([], planned=9)),
}
LAYOUTS = [sweep_as_text, sweep_as_markdown, sweep_as_latex, sweep_as_svg]


def words(svg):
    return " ".join(one.text or "" for one in ElementTree.fromstring(svg).iterfind(".//{*}text"))


def unpadded(markdown):
    return re.sub(r" *(?<!\\)\| *", " | ", markdown)


@pytest.fixture(scope="module")
def summaries():
    return {name: summarise_sweep(make()) for name, make in SHAPES.items()}


@pytest.mark.parametrize("shape", SHAPES)
def test_no_text_in_a_figure_is_cut_off_covered_or_small(summaries, shape):
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    from rei_bench.report.sweep.figures.canvas import figure_style

    for exhibit in chosen_exhibits(summaries[shape]):
        figure = sweep_figure(summaries[shape], exhibit)
        renderer = FigureCanvasAgg(figure).get_renderer()
        with figure_style():  # As the figure is drawn.
            boxes = {text: text.get_window_extent(renderer).padded(-2) for text in figure.texts}
        boxes = {text: box for text, box in boxes.items() if text.get_text()}
        assert figure.get_figwidth() == 3.5
        for text, box in boxes.items():
            assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
            assert text.get_fontsize() >= 7
        assert not [
            pair for pair in combinations(boxes, 2) if boxes[pair[0]].overlaps(boxes[pair[1]])
        ]
    assert "protocol: rei" in words(sweep_as_svg(summaries[shape]))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("shape", ["awkward", "unfinished", "unplayed", "large"])
def test_the_latex_compiles_and_fits_its_pages(summaries, shape, tmp_path):
    large = grid(trials=1, method=["none", "tocc"], temperature=range(30), seed=[0, 1])
    summary = summaries.get(shape) or summarise_sweep(large, published=True)
    (tmp_path / "report.tex").write_text(sweep_as_latex(summary), "ascii")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "report.tex"]
    done = subprocess.run(
        command, cwd=tmp_path, input="", capture_output=True, text=True, timeout=90
    )
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout and "too large" not in done.stdout


def test_names_stay_text(summaries):
    text, markdown, latex, svg = (layout(summaries["awkward"], "cost") for layout in LAYOUTS)
    markdown = unpadded(markdown)
    assert all(name in text and name in words(svg) for name in NAMES[:3])
    assert r"| \_a\_b 5% \& \$x^\$ \#1 |" in markdown and r"\<i\>\|\`" in markdown
    assert r"\_a\_b 5\% \& \$x\textasciicircum{}\$ \#1 &" in latex and r"\input" not in latex
    assert r"M{\"{u}}ller-{\ss}-$\beta$ {[}U+901A{]}" in latex
    assert "\x1b" not in text + markdown + latex + svg


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_exhibit_alone_names_the_setting_and_marks_infrastructure_errors(summaries, layout):
    for exhibit in chosen_exhibits(summaries["awkward"]):
        content = layout(summaries["awkward"], exhibit)
        content = words(content) if layout is sweep_as_svg else content
        assert "rotocol: rei" in content and "simulator: embedded" in content
        assert "Infrastructure errors count as failures here" in content
    assert "Infrastructure errors" not in layout(summaries["usual"], "methods")


def test_the_methods_table_has_the_layout_of_the_papers():
    verdicts = ["success"] * 4 + ["object_omission"] * 3 + ["execution_error"]
    rows = [row(n, verdict=v) for n, v in enumerate([*verdicts, *["infrastructure_error"] * 2])]
    summary = summarise_sweep(sweep(run([*rows, row(0, "standard-explicit")])))
    markdown = unpadded(sweep_as_markdown(summary, "methods"))
    assert "| method | explicit: success | explicit: object omission |" in markdown
    assert "| none | 100.0 | 0.0 | 0.0 | 40.0† (50.0) | 30.0 | 10.0 |" in markdown


@pytest.mark.parametrize("layout", LAYOUTS)
def test_published_figures_come_only_on_request_and_are_marked(layout):
    found = sweep(run([row(0, "standard-explicit")]))
    for exhibit in ("heatmaps", "methods"):
        beside = layout(summarise_sweep(found, published=True), exhibit)
        alone = layout(summarise_sweep(found), exhibit)
        beside, alone = map(words, (beside, alone)) if layout is sweep_as_svg else (beside, alone)
        assert beside.index("Published, real AI2-THOR") < beside.index("46.9")
        assert "46.9" not in alone


def test_conditions_beyond_the_papers_nine_are_shown_and_named(summaries):
    assert "distractor" in words(sweep_as_svg(summaries["harder"], "heatmaps"))
    text = sweep_as_text(summaries["harder"], "methods")
    assert "in the short, topic, correction and distractor contexts; n=3 to 12" in text


def test_a_figure_alone_says_what_a_reader_could_mistake(summaries):
    assert "given the true goal" in words(sweep_as_svg(summaries["equal"], "methods"))
    assert "runs are unfinished" in words(sweep_as_svg(summaries["unfinished"], "cost"))


def test_an_exhibit_that_a_sweep_lacks_is_explained(summaries):
    assert "No seeds exhibit: it needs runs" in sweep_as_text(summaries["one run"])
    with pytest.raises(InputError, match="no differences exhibit: no run shares an episode"):
        sweep_as_text(summaries["unfinished"], "differences")
    with pytest.raises(InputError, match="the nearest is 'heatmaps'"):
        sweep_figure(summaries["usual"], "heatmap")


def test_figures_are_the_same_bytes_whatever_the_users_settings(summaries):
    import matplotlib

    def saved():
        sweep_figure(summaries["usual"], "cost").savefig(file := io.BytesIO(), format="pdf")
        return file.getvalue(), *(
            f(summaries["usual"], "seeds") for f in (sweep_as_pdf, sweep_as_svg)
        )

    first = saved()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "savefig.bbox": "tight"}):
        assert saved() == first
        assert matplotlib.rcParams["font.size"] == 30
    for pdf in first[:2]:
        assert b"/Type3" not in pdf and b"/CreationDate" not in pdf and b"/FontFile2" in pdf


def test_a_section_is_cut_only_if_no_page_can_hold_it():
    sections = [Section("a", [1, 2]), Section("b", [3, 4]), Section("c", [5, 6, 7, 8, 9])]
    pages = paginated([*sections, Section("empty", [])], 5, lambda _: 1, lambda _: 1)
    assert [[(s.heading, s.rows) for s in page] for page in pages] == [
        [("a", [1, 2])],
        [("b", [3, 4])],
        [("c", [5, 6, 7, 8])],
        [("c", [9])],
    ]
