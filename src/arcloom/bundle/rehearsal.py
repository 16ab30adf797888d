"""What the saved notebook runs. A rerun shows no output, so its faults must show here."""

import sys
import time
from collections.abc import Iterator
from typing import Any

from arcloom.api import play
from arcloom.arena.errors import UserError
from arcloom.results import GameResult
from arcloom.run.launch import spec_for
from arcloom.run.schedule import conversations_at_once
from arcloom.settings import Settings
from arcloom.worlds.sandbox.memory import MEGABYTE, machine_memory
from arcloom.worlds.sandbox.selfcheck import find_leak

GAMES = 110
# Enough for a server to batch as it will in the rerun.
MOST_AT_ONCE = 32
ACTIONS = 30
SECONDS = 900
# Megabytes for a game's history and conversation, and for a kernel that holds little else.
GAME_MEMORY = 48
KERNEL_MEMORY = 64


def rehearse(seconds: float) -> Iterator[str]:
    """Lines on what a rerun of so many seconds affords. Raises UserError if it would fail."""
    settings = Settings.load()
    spec = spec_for(settings)
    at_once = min(GAMES, settings.workers or GAMES, conversations_at_once(settings) or GAMES)
    if not spec.models:
        at_once = 1
    has_python = bool(spec.models) and "python" in spec.tools and settings.sandbox != "off"
    if has_python and settings.sandbox in ("on", "files") and (leak := find_leak(settings.sandbox)):
        raise UserError(f"Python would be off: {leak}. To play without it, ARCLOOM_SANDBOX=off.")

    tried, began = min(at_once, MOST_AT_ONCE), time.monotonic()
    limits: dict[str, Any] = {"max_actions": ACTIONS, "max_time": SECONDS, "model_patience": 0}
    games = play(seeds=tried, strict=True, fallback="none", **limits).games
    took = time.monotonic() - began
    if failed := [game for game in games if game.status == "failed" or game.damaged]:
        raise UserError(failed[0].reason)
    if not any(game.actions for game in games):
        raise UserError(f"No action was played in {took:.0f} s. {games[0].reason}")

    # Measured last, since a model's server takes more once it has worked.
    needed = at_once * (GAME_MEMORY + has_python * KERNEL_MEMORY)
    if needed > (spare := machine_memory().spare // MEGABYTE):
        have = f"{at_once} games at once need {needed:,} MB, and {max(spare, 0):,} MB are spare"
        raise UserError(f"{have}. Set ARCLOOM_WORKERS lower.")
    python = f"with Python (--sandbox {settings.sandbox})" if has_python else "without Python"
    yield f"The rehearsal passed, {python}. {spare:,} MB of memory are spare."
    yield from _afforded(games, took, seconds)


def _afforded(games: list[GameResult], took: float, seconds: float) -> Iterator[str]:
    counts = {
        "actions": sum(game.actions for game in games),
        "model calls": sum(game.model_calls for game in games),
        "tokens written": sum(game.output_tokens for game in games),
    }
    yield f"Measured over {took:.0f} s, with {len(games)} at once. Longer conversations are slower."
    for what, count in counts.items():
        if rate := count / took:
            each = f"{rate * seconds / GAMES:,.0f} for each of {GAMES} games"
            yield f"{rate:,.2f} {what} a second: in {seconds / 3600:.1f} hours, {each}."


if __name__ == "__main__":
    try:
        print(*rehearse(float(sys.argv[1])), sep="\n")
    except UserError as error:
        sys.exit(f"The rehearsal failed. {error}")
