"""The numbers of a sweep's report, on made-up outcomes whose answers are known."""

import pytest

from rei_bench.report import summarise_sweep
from rei_core import InputError
from synthetic_sweep import grid, row, run, sweep

OMITTED, BROKEN = "object_omission", "infrastructure_error"


def solving(count, of=10, **values):
    return [row(n, verdict="success" if n < count else OMITTED, **values) for n in range(of)]


def compared(summary):
    return [(one.configuration, one.baseline) for one in summary.comparisons]


def test_seeds_are_pooled_as_repeats_and_paired_one_by_one():
    solved = {("none", 0): 2, ("none", 1): 4, ("tocc", 0): 9, ("tocc", 1): 9}
    summary = summarise_sweep(
        sweep(*(run(solving(n), method=method, seed=seed) for (method, seed), n in solved.items()))
    )
    none, _ = summary.configurations
    assert (summary.axes, none.total.episodes, none.total.trials) == (["method", "seed"], 20, 10)
    assert none.spread.rates == {"0": 0.2, "1": 0.4}
    assert none.spread.standard_deviation == pytest.approx(0.02**0.5)
    found = summary.comparisons[0].levels["mixed"]
    assert (found.pairs, found.trials, found.difference) == (20, 10, 0.6)
    assert found.p == found.p_corrected == 2 / 2**7  # Seven trials differ, all the same way.


def test_more_comparisons_widen_each_interval_and_raise_each_p():
    few, many = (
        summarise_sweep(grid(trials=30, method=methods))
        for methods in (["none", "tocc"], ["none", "tocc", "grounded", "oracle"])
    )
    assert (few.comparison_count, many.comparison_count) == (4, 12)
    before, after = (summary.comparisons[0].levels["all"] for summary in (few, many))
    assert after.interval[0] < before.interval[0] < before.interval[1] < after.interval[1]
    assert before.p == after.p <= before.p_corrected <= after.p_corrected


def test_infrastructure_errors_count_as_failures_beside_the_rate_without_them():
    rows = [*solving(4, of=8), row(8, verdict=BROKEN), row(9, verdict=BROKEN)]
    summary = summarise_sweep(sweep(run(solving(10)), run(rows, method="tocc")))
    total, found = summary.configurations[1].total, summary.comparisons[0].levels["mixed"]
    assert (total.rate, total.success_without_infrastructure) == (0.4, 0.5)
    assert sum(total.causes.values()) == 6
    assert (found.difference, found.difference_without_infrastructure) == (-0.6, -0.5)


def test_each_table_has_its_own_baseline_unless_one_is_named():
    runs = [
        ("saycan", "tocc"),
        ("saycan", "none"),
        ("symbolic", "grounded"),
        ("symbolic", "oracle"),
    ]
    found = sweep(*(run(solving(5), planner=planner, method=method) for planner, method in runs))
    assert compared(summarise_sweep(found)) == [
        ("saycan, small, tocc", "saycan, small, none"),
        ("symbolic, oracle", "symbolic, grounded"),
    ]
    for name in ("tocc", "Method=TOCC", "run-0"):
        baselines = [base for _, base in compared(summarise_sweep(found, baseline=name))]
        assert baselines == ["saycan, small, tocc"] * 3
    with pytest.raises(InputError, match=r"no baseline 'cot'.*method=tocc"):
        summarise_sweep(found, baseline="cot")


def test_planners_share_a_table_whether_or_not_they_use_a_model():
    summary = summarise_sweep(
        grid(trials=1, planner=["oracle", "symbolic", "dag"], method=["grounded"])
    )
    assert {one.group for one in summary.configurations} == {
        "small where used, method grounded where used"
    }
    base = "small, method grounded, dag"
    assert compared(summary) == [("method grounded, symbolic", base), ("oracle", base)]
    assert "too few trials (1)" in " ".join(summary.notes)


def test_a_baseline_that_two_axes_have_is_refused():
    found = grid(trials=1, ask=[False, True], affordances=[False, True])
    with pytest.raises(InputError, match=r"ambiguous.*affordances=on, ask=on"):
        summarise_sweep(found, baseline="on")


def test_runs_of_two_protocols_are_never_pooled():
    summary = summarise_sweep(grid(trials=2, protocol=["rei", "paper"], method=["none", "tocc"]))
    assert summary.setting.startswith("protocol: paper and rei")
    assert compared(summary) == [
        (f"saycan, small, {name} protocol, tocc", f"saycan, small, {name} protocol, none")
        for name in ("paper", "rei")
    ]


def test_sides_with_other_seeds_or_other_episodes_are_paired_as_far_as_they_go():
    seeds = [("none", 0), ("none", 1), ("tocc", 7), ("tocc", 8)]
    runs = [run(solving(5), method=method, seed=seed) for method, seed in seeds]
    runs.append(run(solving(3, of=3), planned=10, method="grounded"))
    runs.append(run([row("elsewhere")], method="oracle"))
    summary = summarise_sweep(sweep(*runs))
    pairs = [[found.pairs for found in one.levels.values()] for one in summary.comparisons]
    assert (pairs, summary.complete) == ([[20], [6], []], False)
    notes = " ".join(summary.notes)
    assert "grounded (14)" in notes and "not compared: saycan, small, oracle" in notes


def test_models_keep_names_that_tell_them_apart():
    models = ["a/x/model", "b/x/model", "c" * 60 + "1" + "c" * 60, "c" * 60 + "2" + "c" * 60]
    summary = summarise_sweep(grid(trials=1, model=models))
    assert len({one.name for one in summary.configurations}) == 4
    assert all(model in " ".join(summary.notes) for model in models)


def test_one_context_can_be_counted_alone():
    found = grid(trials=4, method=["none", "tocc"])
    whole, standard = summarise_sweep(found), summarise_sweep(found, context="standard")
    assert (standard.contexts, standard.episodes, standard.complete) == (["standard"], 24, True)
    wanted = whole.configurations[0].conditions["standard-mixed"]
    assert standard.configurations[0].levels["mixed"] == wanted
    with pytest.raises(InputError, match="no episode in the short context"):
        summarise_sweep(sweep(run(solving(1))), context="short")
