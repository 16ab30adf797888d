"""Plays games' known solutions through the graph, as a planner would that knew the way."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from arcloom.arena.errors import ArenaError, UserError
from arcloom.arena.local import LocalArena
from arcloom.arena.recordings import Warn, read_actions
from arcloom.arena.types import RESET, Step
from arcloom.run.runs import Play, Run, find_run
from arcloom.runtime.claims import grade, parse_claims
from arcloom.runtime.signals import Refusal
from arcloom.settings import Settings
from arcloom.training.conversations import Json
from arcloom.training.credit import PLANNER, counted
from arcloom.training.dataset import Selection, write_dataset
from arcloom.training.episode import ALL_LEVELS, Episode
from arcloom.vision.perceiver import Perceiver
from arcloom.vision.percept import Percept

SOLUTION = "solution.json"
# Long enough to show a plan, and short enough that a level has several briefings to read.
LONGEST_BATCH = 8

type Sight = tuple[int, int, int, int]
"""An action's id, a kind of thing, and how far the action moved it."""


def demonstrate(
    folder: Path, out: Path, max_length: int | None, warn: Warn, **options: Any
) -> list[Path]:
    """A game whose solution doesn't play as it should is left out, with a warning."""
    arena = LocalArena([folder])
    paths = {game.game_id: arena.folder_of(game) / SOLUTION for game in arena.games()}
    if not (solved := {game: path for game, path in paths.items() if path.is_file()}):
        raise UserError(f"No game in {folder} has a {SOLUTION}. `arcloom games make` makes some.")
    if (
        options.get("max_pictures") is None
        and "max_pictures" not in Settings.load().model_fields_set
    ):
        options["max_pictures"] = 0  # Any model can be trained on text.
    with TemporaryDirectory() as home:
        own = {"games_dir": folder, "home": home, "journal": f"{home}/journal.db", "model": "seat"}
        with Episode(ALL_LEVELS, keep=True, name="demonstration", **options | own) as episode:

            def plays() -> Iterator[tuple[Run, Play]]:
                for game, path in solved.items():
                    try:
                        yield _played(episode, Path(home), game, arena, path, warn)
                    except (UserError, ArenaError) as error:
                        warn(f"{game} is left out. {error}")

            return write_dataset(plays(), Selection(max_length=max_length), out, warn)


def _played(
    episode: Any, home: Path, game: str, arena: LocalArena, path: Path, warn: Warn
) -> tuple[Run, Play]:
    trace = read_actions(path, warn)
    episode.reset(game, trace.level)
    run = find_run(home, episode.run)
    play, perceiver = run.one_play(), Perceiver()
    actions = [play.disguise.action(one) if play.disguise else one for one in trace.actions]
    session = play.local_session(arena)
    steps = [Step(n, one, session.send(one)) for n, one in enumerate([RESET, *actions])]
    if steps[-1].observation.levels_completed < (trace.levels or trace.level):
        raise UserError(f"{path} doesn't win the levels that it should.")
    if not hasattr(episode, "act"):
        raise UserError("The graph has no tool `act`.")
    for batch in _batches(map(perceiver.see, steps)):
        episode.act(steps=batch)
    with run.reading(play) as log:
        played = [
            one.action if one.by == PLANNER and not one.miss else None for one in log.records(1)
        ]
        ended = log.ending()
    if played != actions[: len(played)] or not (ended or played == actions):
        raise UserError(f"The graph didn't play {path} as it is written.")
    if ended and played != actions:
        warn(f"{game} ends after {counted(len(played), 'action')}: {ended.reason or ended.status}")
    return run, play


def _batches(percepts: Iterator[Percept]) -> Iterator[list[Json]]:
    """A batch ends where a player would look: after an action's first use, or at any news."""
    before, batch = next(percepts), list[Json]()
    tried: set[int] = set()
    seen: set[Sight] = set()
    unseen: set[Sight] = set()
    for after in percepts:
        action, moves = after.step.action or RESET, _moves(before, after)
        click = {} if action.x is None else {"x": action.x, "y": action.y}
        # It predicts a move only once it has been told of one just like it.
        claims = [claim for sight, claim in moves.items() if sight in seen]
        expect = {} if after.noop or action == RESET else {"expect": [*claims, "change"][0]}
        batch.append({"action": action.name, **click, **expect})
        unseen |= moves.keys()
        is_news = after.news or after.noop or after.restarted or after.died or after.level_won
        if is_news or action.id not in tried or len(batch) == LONGEST_BATCH:
            yield batch
            batch, seen = [], seen | unseen
        before, tried = after, tried | {action.id}
    if batch:
        yield batch


def _moves(before: Percept, after: Percept) -> dict[Sight, str]:
    """A claim that holds, for each thing that moved."""
    id_, found = (after.step.action or RESET).id, {}
    for event in after.events:
        if event.was and (event.dx or event.dy):
            claim = "move {},{} {},{}".format(*event.was.point, event.dx, event.dy)
            with suppress(Refusal):  # The view scrolled, and the place is outside it.
                if not grade(parse_claims(claim), before, after):
                    found[id_, event.was.kind, event.dx, event.dy] = claim
    return found
