"""From a seed to a whole game: a family, mechanics, looks, and levels that add and combine."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from zlib import crc32

from arcloom.arena.maker.boards.family import Boards
from arcloom.arena.maker.family import Family
from arcloom.arena.maker.pieces import Pieces
from arcloom.arena.maker.search import replay
from arcloom.arena.maker.style import LOOKS, Style
from arcloom.arena.maker.walks.family import Walks
from arcloom.arena.rules import Game, parse
from arcloom.arena.types import Action

FAMILIES: dict[str, type[Family]] = {"walks": Walks, "boards": Boards, "pieces": Pieces}
OPENINGS = tuple((name, core) for name, family in FAMILIES.items() for core in family.CORES)
MECHANICS = frozenset(name for f in FAMILIES.values() for name in (*f.CORES, *f.EXTRAS))
DRAFTS = 9  # Tries at a level, before the game's mechanics and looks are drawn again.
RECIPES = 40


@dataclass(frozen=True)
class Order:
    """What to make. `opening` is a family and its first mechanic, and `second` the next one."""

    seed: int
    opening: tuple[str, str] | None = None
    second: str | None = None
    mechanics: frozenset[str] = MECHANICS
    looks: frozenset[str] = LOOKS

    @property
    def name(self) -> str:
        """It says nothing of the game. Seeds under 2 billion apart never share one."""
        alphabet = string.ascii_lowercase + string.digits
        number = (self.seed * 1_345_325_471 + 777_767_777) % 36**6
        return "m" + "".join(alphabet[number // 36**place % 36] for place in range(6))


@dataclass(frozen=True)
class MadeGame:
    """`mechanics` and `solutions` have an entry for each level."""

    name: str
    seed: int
    text: str
    mechanics: tuple[tuple[str, ...], ...]
    solutions: tuple[tuple[Action, ...], ...]

    @property
    def game_id(self) -> str:
        return f"{self.name}-{crc32(self.text.encode()):08x}"

    @cached_property
    def game(self) -> Game:
        return parse(self.text)


def make_game(order: Order) -> MadeGame:
    rng = Random(f"game {order.seed}")
    name, core = order.opening or rng.choice([o for o in OPENINGS if o[1] in order.mechanics])
    for _ in range(RECIPES):
        mechanics = _mechanics(rng, FAMILIES[name], core, order)
        family = FAMILIES[name](rng, Style(rng, order.looks), mechanics)
        stages = _stages(rng, mechanics)
        texts, solutions = [family.text], []
        for number, present in enumerate(stages):
            if not (level := _level(family, number, present, len(stages))):
                break
            texts.append(level[0])
            solutions.append(level[1])
        else:
            return MadeGame(
                order.name, order.seed, "\n".join(texts) + "\n", stages, tuple(solutions)
            )
    raise RuntimeError(f"No game came of seed {order.seed}.")


def _mechanics(rng: Random, family: type[Family], core: str, order: Order) -> list[str]:
    chosen, count = [core], rng.choice((3, 3, 4))
    extras = [name for name in family.EXTRAS if name in order.mechanics]
    for name in [*filter(None, [order.second]), *rng.sample(extras, len(extras))]:
        clashes = any(name in group and group.intersection(chosen) for group in family.CLASHES)
        if name not in chosen and not clashes and len(chosen) < count:
            chosen.append(name)
    return chosen


def _stages(rng: Random, mechanics: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """The first mechanic alone, then with each of the others, then with two at a time."""
    core, *extras = mechanics
    stages = [(core,)] * rng.choice((1, 2)) + [(core, extra) for extra in extras]
    count = rng.randint(max(5, len(stages) + 1), 8)
    pairs = [(core, a, b) for n, a in enumerate(extras) for b in extras[n + 1 :]]
    return tuple((stages + rng.sample(pairs, len(pairs)) * count)[:count])


def _level(
    family: Family, number: int, mechanics: Sequence[str], count: int
) -> tuple[str, tuple[Action, ...]] | None:
    for family.ease in range(DRAFTS):
        if draft := family.draft(number, mechanics):
            limit = family.style.limit(len(draft.solution) * (2 if "view" in mechanics else 1))
            lines = [f"set stage={number + 1} stages={count}", f"limit {limit}", *draft.lines]
            if length := replay(family.game, family.level(lines), draft.solution):
                return "\n  ".join(["level", *lines]), tuple(draft.solution[:length])
    return None
