"""What is said before and after a run: who plays, the results, and what to do next."""

import os
from collections.abc import Iterator
from difflib import get_close_matches

from arcloom.cli.output import note, say, say_table
from arcloom.results import GameResult, RunResult, score_text
from arcloom.run.resuming import CAPS
from arcloom.run.runs import Run
from arcloom.settings import SLIP_LIKENESS, Settings, env_file_values

HEADER = ("game", "seed", "status", "levels", "actions", "score", "calls", "tokens", "cost")
CUT_OFF = {"stopped", "failed"}


def misspelt_settings() -> Iterator[str]:
    """Names such as ARC_APIKEY may be another program's, so they are no error."""
    known = {Settings.variable(name) for name in Settings.model_fields}
    for name in sorted({name.upper() for name in (*os.environ, *env_file_values())} - known):
        if name.startswith("ARC") and (near := get_close_matches(name, known, 1, SLIP_LIKENESS)):
            yield f"{name} is not a setting, so it is ignored. Did you mean {near[0]}?"


def introduce(run: Run) -> str:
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


def next_step(run: Run, result: RunResult) -> str | None:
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


def row(game: GameResult) -> tuple[str, ...]:
    return (
        game.game_id,
        str(game.seed),
        "damaged" if game.damaged else game.status,
        f"{game.levels_won}/{game.levels_to_win}",
        f"{game.actions:,}",
        score_text(game.score, game.marks),
        f"{game.model_calls:,}",
        f"{game.input_tokens + game.output_tokens:,}",
        "-" if game.cost is None else f"${game.cost:.2f}",
    )


def report(result: RunResult, *, table: bool = True) -> None:
    if table:
        say_table(HEADER, map(row, result.games))
        levels = sum(game.levels_won for game in result.games)
        score = score_text(result.score, result.marks)
        say(f"Run {result.run}: score {score}, levels won {levels}.")
    for caveat in result.caveats:
        (say if table else note)(caveat)
    for game in result.games:
        if game.reason:
            note(f"{game.game_id}, seed {game.seed}: {game.reason}")
    if any(game.status in CUT_OFF and not game.damaged for game in result.games):
        note(f"To go on: arcloom resume {result.run}")
