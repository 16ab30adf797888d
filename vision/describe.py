"""Percepts in words."""

from collections.abc import Mapping
from dataclasses import dataclass

from arena.types import Board
from vision.percept import Percept
from vision.things import Thing

type Names = Mapping[int, str]


@dataclass(frozen=True, slots=True)
class Lookalike:
    first: Thing
    second: Thing
    turn: str
    scale: float
    recoloured: bool


def step_line(percept: Percept, names: Names) -> str:
    told = [
        f"{names.get(t.id, f'#{t.id}')} {e.kind} {t.x},{t.y}"
        for e in percept.events[:6]
        if (t := e.thing or e.was)
    ]
    return f"{percept.step.index} {percept.step.action}: " + (
        "no-op" if percept.noop else "; ".join(told)
    )


def scene(percept: Percept, names: Names) -> str:
    return "\n".join(
        f"{names.get(t.id, f'#{t.id}')} c{t.colour} {t.box}" for t in percept.things[:40]
    )


def relations(percept: Percept, names: Names) -> list[str]:
    return [] if percept.seen_at is None else [f"same board as step {percept.seen_at}"]


def board_text(board: Board) -> str:
    return "\n".join("".join(f"{value:x}" for value in row) for row in board)


def lookalikes(percept: Percept) -> list[Lookalike]:
    first: dict[int, Thing] = {}
    pairs = [(first.setdefault(thing.look.cells, thing), thing) for thing in percept.things]
    return [Lookalike(a, b, "", 1, a.colours != b.colours) for a, b in pairs if a is not b]
