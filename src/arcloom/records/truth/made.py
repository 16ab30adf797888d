"""A made game's truth, from its engine."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from arcloom.arena.errors import UserError
from arcloom.arena.maker.folders import read_games
from arcloom.arena.maker.making import MadeGame
from arcloom.arena.maker.truth import Truth, observe, tour
from arcloom.arena.types import Action, Step
from arcloom.records.story import open_story
from arcloom.records.truth.frames import Frame, TrueCounter, TrueGrid, TrueObject
from arcloom.vision.layout.picture import MIN_PITCH
from arcloom.vision.objects.cells import Box, cells_of

type MadePlay = Iterator[tuple[Step, Frame]]


def made_plays(
    folder: Path, source: str | None, game: str | None, warn: Callable[[str], None]
) -> Iterator[tuple[str, MadePlay]]:
    """A tour of each game in the folder, or else the play that `source` holds of one."""
    games = read_games(folder)
    chosen = [made for made in games if made.game_id.startswith((game or "").split(":")[0].lower())]
    if not chosen:
        which = f"made game {game!r}" if games else "made game"
        raise UserError(f"{folder} holds no {which}. `arcloom games make` writes some.")
    if source is None:
        yield from ((made.name, played(made, tour(made))) for made in chosen)
        return
    steps = list(open_story(source, None if Path(source).is_file() else game, warn).steps)
    yield "", _replayed(chosen, steps, f"{source} is not a play of a game in {folder}")


def played(made: MadeGame, actions: Iterable[Action]) -> MadePlay:
    last = None
    for step, truth in observe(made.game, actions):
        yield step, _frame(step.index, truth, last)
        last = truth


def _replayed(games: list[MadeGame], steps: list[Step], refusal: str) -> MadePlay:
    def is_same(first: Step, second: Step) -> bool:
        return np.array_equal(first.observation.board, second.observation.board)

    made = next((m for m in games if steps and is_same(next(played(m, []))[0], steps[0])), None)
    actions = [step.action for step in steps[1:] if step.action]
    if made is None or len(actions) < len(steps) - 1:
        raise UserError(f"{refusal}.")
    for step, (again, frame) in zip(steps, played(made, actions), strict=True):
        if not is_same(step, again):
            raise UserError(f"{refusal}: step {step.index} differs.")
        yield step, frame


def _frame(index: int, truth: Truth, last: Truth | None) -> Frame:
    """Fog is left unlabelled. A move counts where the thing shows both before and after it."""
    earlier = {thing.id: thing for thing in last.things} if last and truth.moves is not None else {}
    objects = []
    for thing in truth.things:
        was = earlier.get(thing.id)
        objects.append(
            TrueObject(
                id=thing.id,
                name=thing.kind,
                mask=cells_of(truth.labels == thing.id),
                moved=(truth.moves or {}).get(thing.id, (0, 0)) if was else None,
                turned=bool(was and (was.turns, was.mirrored) != (thing.turns, thing.mirrored)),
            )
        )
    grid, (left, top) = truth.grid, truth.view
    return Frame(
        step=index,
        objects=tuple(objects),
        floor=cells_of(truth.labels == 0),
        status=cells_of(truth.status),
        counters=tuple(
            TrueCounter(box=Box(*display.box), value=display.value)
            for display in truth.displays
            if display.style != "bar"
        ),
        grid=TrueGrid(
            pitch=grid.pitch, x=grid.x - left, y=grid.y - top, columns=grid.columns, rows=grid.rows
        )
        if grid.pitch >= MIN_PITCH
        else None,
    )
