"""A run's results in words and as a table."""

from arcloom.cli.output import note, say, say_table
from arcloom.results import GameResult, RunResult
from arcloom.runs import Run

HEADER = ("game", "seed", "status", "levels", "actions", "score", "calls", "tokens", "cost")


def introduce(run: Run) -> str:
    graph = run.record.graph
    model = graph["models"].get("planner")
    who = f"{model} plays" if model else "No model is set, so the explorer plays"
    plays = run.record.plays
    what = plays[0].game.game_id if len(plays) == 1 else f"{len(plays)} games"
    return f"Run {run.name}: {who} {what} with the {graph['name']} graph."


def row(game: GameResult) -> tuple[str, ...]:
    return (
        game.game_id,
        str(game.seed),
        game.status,
        f"{game.levels_completed}/{game.win_levels}",
        f"{game.actions:,}",
        score_text(game.score),
        f"{game.model_calls:,}",
        f"{game.input_tokens + game.output_tokens:,}",
        "-" if game.cost is None else f"${game.cost:.2f}",
    )


def score_text(score: float | None) -> str:
    return "-" if score is None else f"{score:.2f}"


def report(result: RunResult, *, table: bool = True) -> None:
    if table:
        say_table(HEADER, map(row, result.games))
        levels = sum(game.levels_completed for game in result.games)
        say(f"Run {result.run}: score {score_text(result.score)}, levels won {levels}.")
    for game in result.games:
        if game.reason:
            note(f"{game.game_id}, seed {game.seed}: {game.reason}")
    if any(game.status in ("stopped", "failed") for game in result.games):
        note(f"To go on: arcloom resume {result.run}")
