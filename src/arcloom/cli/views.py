"""The live board of one game, and the live table of many."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import groupby

from rich.color import Color
from rich.console import Group, RenderableType
from rich.style import Style
from rich.table import Table
from rich.text import Text

from arcloom.arena.types import SIZE, Board
from arcloom.cli.output import plain
from arcloom.cli.report import HEADER, row
from arcloom.log.facts import PAUSED, WORKING
from arcloom.log.game_log import GameLog
from arcloom.results import GameResult, RunResult, score_text
from arcloom.vision.pictures.palette import PALETTE

LINES_BELOW = 3
# The terminal echoes Ctrl-C as ^C. If that wrapped, a row of the board would stay on the screen.
ECHO_COLUMNS = 3


def board_view(log: GameLog, game: GameResult, width: int, height: int) -> RenderableType:
    newest = max(log.last(), 0)
    step = next(log.steps(newest), None)
    if step is None:
        return Text(f"Opening {plain(game.game_id)}...")
    record = log.records(newest)[0]
    # Two rows of cells fit a line. A short terminal gets every second cell.
    stride = 1 if height >= SIZE // 2 + LINES_BELOW else 2
    level = min(game.levels_completed + 1, game.win_levels)
    status = (
        f"{game.game_id}  level {level}/{game.win_levels}  actions {game.actions:,}"
        f"  score {score_text(game.score, game.marks)}"
    )
    if game.model_calls:
        status += "  {6} calls  {7} tokens  {8}".format(*row(game))
    doing = "paused" if log.fact(PAUSED) else working(log) or f"{record.action}: {record.why}"
    last_line = Text(" ".join(plain(doing).split()), style="dim")
    last_line.truncate(width - ECHO_COLUMNS, overflow="ellipsis")
    return Group(
        _cells(step.observation.board[::stride, ::stride]),
        Text(plain(status), style="bold"),
        last_line,
    )


def working(log: GameLog, *, briefly: bool = False) -> str:
    """What a model is doing, and for how long; empty if no request has lasted a second."""
    if not (fact := log.fact(WORKING)):
        return ""
    minutes, seconds = divmod(max(0, int(time.time() - fact["since"])), 60)
    doing = "writing" if fact["characters"] else "reading"
    if briefly:
        return f"{doing} {minutes}:{seconds:02}"
    so_far = f"{fact['characters']:,} characters so far" if fact["characters"] else "no reply yet"
    return f"the {fact['role']}'s model has been working for {minutes}:{seconds:02}, {so_far}"


def table_view(games: Sequence[GameResult], logs: Sequence[GameLog], height: int) -> RenderableType:
    """Games in play come first, and those that don't fit are only counted."""
    table = Table(*HEADER, box=None, pad_edge=False)
    ordered = sorted(zip(games, logs, strict=True), key=lambda pair: pair[0].status != "playing")
    for game, log in ordered[: height - LINES_BELOW]:
        style = {"won": "green", "failed": "red", "waiting": "dim"}.get(game.status)
        doing = working(log, briefly=True) if game.status == "playing" else ""
        cells = [doing if doing and cell == game.status else cell for cell in row(game)]
        table.add_row(*(Text(plain(cell)) for cell in cells), style=style)
    return Group(table, Text(_standing(games), style="bold"))


def arms_view(arms: Mapping[str, Sequence[GameResult]]) -> RenderableType:
    table = Table(box=None, pad_edge=False, show_header=False)
    for arm, games in arms.items():
        table.add_row(Text(arm, style="bold"), Text(_standing(games)))
    return table


def _standing(games: Sequence[GameResult]) -> str:
    counts = ", ".join(f"{n} {status}" for status, n in Counter(g.status for g in games).items())
    so_far = RunResult.of("", list(games))
    costs = [game.cost for game in games if game.cost is not None]
    spent = f"; ${sum(costs):.2f}" if costs else ""
    return f"{counts}; score {score_text(so_far.score, so_far.marks)}{spent}"


def _cells(board: Board) -> Text:
    text = Text(no_wrap=True)
    for upper, lower in zip(board[::2].tolist(), board[1::2].tolist(), strict=True):
        for colours, same in groupby(zip(upper, lower, strict=True)):
            text.append("▀" * len(list(same)), _style(*colours))
        text.append("\n")
    text.rstrip()
    return text


@cache
def _style(upper: int, lower: int) -> Style:
    return Style(color=Color.from_rgb(*PALETTE[upper]), bgcolor=Color.from_rgb(*PALETTE[lower]))
