"""Describes in words what a run measured, and the caveats that belong beside its numbers."""

from collections.abc import Sequence

from rei_bench.report.run import Row, Run
from rei_bench.run.manifest import Manifest

_METHOD_NOTES = {
    "oracle": (
        "Method oracle gives the planner the clear instruction, made from the true goal. It is the "
        "upper bound for any resolver with this planner."
    ),
    "answers": (
        "Method answers plays instructions that were written outside this run, by people or by "
        "another program. A blank answer counts as a failure."
    ),
}


def setting(manifest: Manifest) -> dict[str, str]:
    """Returns the main options of a run, such as its planner and model, for a report's title."""
    options = manifest.options
    facts = {"data": manifest.dataset.name, "planner": options["planner"]}
    if options["planner"] != "oracle":
        facts["method"] = options["method"] + (" with one question" if options["ask"] else "")
    if manifest.uses_model:
        facts["model"] = f"{options['model']} {options['model_name']}".strip()
        facts["chooses by"] = manifest.model.get("chooses_by", "?")
        if options.get("temperature"):
            facts["temperature"] = f"{options['temperature']:g}"
        if manifest.model.get("greedy") == "false":
            facts["seed"] = manifest.model.get("seed", "none")
        if options.get("thinking") == "on":
            facts["thinking"] = "on"
        if options.get("server_options"):
            facts["server options"] = options["server_options"]
        facts["affordances"] = "on" if options["affordances"] else "off"
    if options.get("second_opinion"):
        facts["second opinion"] = (
            f"{options['second_opinion']} {options['second_opinion_name']}".strip()
        )
    return facts | {"simulator": options["sim"], "protocol": manifest.protocol}


def run_notes(run: Run) -> list[str]:
    """Returns the sentences that every report of the run must show."""
    return [
        *_infrastructure_notes(run.rows),
        *_setup_notes(run),
        *_model_notes(run.manifest),
        *_cache_notes(run.rows),
    ]


def method_notes(manifest: Manifest) -> list[str]:
    """Returns the caveats of a run whose instructions came from the true goal or from a file."""
    options = manifest.options
    if options["planner"] == "oracle":
        return ["oracle is given the true goal: it checks the harness and measures no method."]
    notes = [_METHOD_NOTES[options["method"]]] if options["method"] in _METHOD_NOTES else []
    if answers := manifest.answers:
        notes.append(
            f"The answers cover {answers.rows} of the data set's {answers.of} episodes. "
            f"Blank answers: {answers.blank}."
        )
    return notes


def _infrastructure_notes(rows: Sequence[Row]) -> list[str]:
    if not (errors := sum(row.is_infrastructure_error for row in rows)):
        return []
    successes, judged = sum(row.success for row in rows), len(rows) - errors
    without = (
        f"Without them, success is {successes / judged:.1%} ({successes}/{judged})."
        if judged
        else "Without them, no episode is left."
    )
    return [
        f"Infrastructure errors count as failures: {errors} of {len(rows)} episodes. {without} "
        "rei eval --resume plays them again."
    ]


def _setup_notes(run: Run) -> list[str]:
    manifest = run.manifest
    notes = [manifest.dataset.note]
    if not run.complete:
        notes.append(f"This run is incomplete: {len(run.rows)} of {manifest.episodes} episodes.")
    if any(resume.code for resume in manifest.resumes):
        notes.append("This run was resumed with other code than it began with.")
    notes += method_notes(manifest)
    if manifest.options["sim"] == "embedded":
        notes.append(
            "The embedded simulator has no physics, so success runs higher than in the paper's "
            "AI2-THOR."
        )
    return [note for note in notes if note]


def _model_notes(manifest: Manifest) -> list[str]:
    model, options, notes = manifest.model, manifest.options, []
    if model.get("greedy") == "false":
        cause = (
            "the model sampled"
            if options.get("temperature")
            else "the server refused a temperature"
        )
        seed = model.get("seed", "")
        seeded = f"its seed was {seed}" if seed.isdecimal() else "it had no seed"
        notes.append(f"Decoding was not greedy: {cause}, and {seeded}.")
    if (options.get("thinking"), model.get("thinks")) == ("off", "true"):
        notes.append("The model's thinking could not be turned off, so it was given room for it.")
    if (options.get("thinking"), model.get("thinks")) == ("on", "false"):
        notes.append("Thinking was asked for, but the model showed none at the start.")
    if model.get("chat_template") == "false":
        notes.append("The model has no chat template, so it was given a plain transcript.")
    return notes


def _cache_notes(rows: Sequence[Row]) -> list[str]:
    cached = [row.cached_calls for row in rows if row.cached_calls]
    note = (
        f"{sum(cached)} of {sum(row.calls for row in rows)} model calls were answered from the "
        f"cache. Timings leave out the episodes with such a call: {len(cached)} of {len(rows)}."
    )
    return [note] if cached else []
