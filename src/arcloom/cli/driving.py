"""Plays a run for a terminal, and says who plays before it and what to do next after it."""

import os
from collections.abc import Iterator
from difflib import get_close_matches

from arcloom.api import Prepared, cap_notice
from arcloom.cli.output import note
from arcloom.cli.progress import following
from arcloom.cli.report import CUT_OFF, report
from arcloom.results import RunResult
from arcloom.run.resuming import CAPS
from arcloom.run.runs import Run
from arcloom.run.scorecard import open_card_notice
from arcloom.settings import SLIP_LIKENESS, Settings, env_file_values


def drive_and_report(prepared: Prepared, opening: str = "", *, json: bool) -> RunResult:
    """With `json`, standard output is left to the caller."""
    opening = opening or _introduce(prepared.run)
    note("\n".join(filter(None, [*misspelt_settings(), opening, cap_notice([prepared])])))
    with following([prepared.run], json=json):
        result = prepared.drive()
    report(result, table=not json)
    if step := _next_step(prepared.run, result):
        note(step)
    if notice := open_card_notice(prepared.run):
        note(notice)
    return result


def misspelt_settings() -> Iterator[str]:
    """Names such as ARC_APIKEY may be another program's, so they are no error."""
    known = {Settings.variable(name) for name in Settings.model_fields}
    for name in sorted({name.upper() for name in (*os.environ, *env_file_values())} - known):
        if name.startswith("ARC") and (near := get_close_matches(name, known, 1, SLIP_LIKENESS)):
            yield f"{name} is not a setting, so it is ignored. Did you mean {near[0]}?"


def _introduce(run: Run) -> str:
    graph = run.record.graph
    model = graph["models"].get("planner")
    plays = run.record.plays
    what = plays[0].game.game_id if len(plays) == 1 else f"{len(plays)} games"
    if plays[0].origin:
        origin, seeds = plays[0].origin, f" with {len(plays)} seeds" if plays[1:] else ""
        return (
            f"Run {run.name}: {model or 'the ' + graph['name'] + ' graph'} goes on from step "
            f"{origin.step:,} of {origin.run} ({origin.play}){seeds}."
        )
    if model:
        return f"Run {run.name}: {model} plays {what} with the {graph['name']} graph."
    if graph["name"] == "explorer":
        return f"Run {run.name}: No model is set, so the explorer plays {what}."
    return f"Run {run.name}: the {graph['name']} graph plays {what}."


def _next_step(run: Run, result: RunResult) -> str | None:
    """For a run that ended as it should. `report` says how to resume one that was cut off."""
    statuses = {game.status for game in result.games}
    if statuses & CUT_OFF:
        return None
    given = run.record.settings | {
        "max_cost": any("run has spent" in g.reason for g in result.games)
    }
    caps = {
        "out_of_actions": ["max_actions"],
        "out_of_time": ["max_time"],
        "out_of_budget": CAPS,
    }
    flags = [
        f"--{cap.replace('_', '-')} N"
        for status in sorted(statuses)
        for cap in caps.get(status, ())
        if given.get(cap)
    ]
    replay = f"To replay it: arcloom ui {run.name}"
    # By now a remote run's scorecard is closed, and a plain resume can't play on.
    if flags and run.record.api is None:
        return f"{replay}\nTo play on, raise its limit: arcloom resume {run.name} {' '.join(flags)}"
    return replay
