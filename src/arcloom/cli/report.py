"""A run's results, as a table and its notes."""

from arcloom.cli.output import note, say, say_table
from arcloom.results import GameResult, RunResult, score_text

HEADER = ("game", "seed", "status", "levels", "actions", "score", "calls", "tokens", "cost")
CUT_OFF = {"stopped", "failed"}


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
