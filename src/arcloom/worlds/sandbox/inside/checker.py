"""Follows the history with a world model, and finds where the two first part.

The sandbox uses it for Python, and the harness for rules.
"""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Protocol

import numpy as np

from arcloom.worlds.sandbox.inside.grids import ANY, text
from arcloom.worlds.sandbox.inside.moments import Grid, Key, Moment
from arcloom.worlds.sandbox.inside.paths import frozen
from arcloom.worlds.sandbox.inside.rules import Ending

MAX_CELLS_LISTED = 12
# The two boards are shown around a mismatch, if it fits in a square of this side.
MAX_EXCERPT = 24
MAX_STATE_CHARACTERS = 300
MAX_STEPS_LISTED = 8


class WorldModel(Protocol):
    """`start` and `step` return a state or an Ending."""

    source: str
    distance: Callable[[Any], float] | None

    def start(self, moment: Moment) -> Any: ...

    def step(self, state: Any, action: Key) -> Any: ...

    def render(self, state: Any) -> Grid: ...

    def actions(self, state: Any, available: list[int]) -> list[Key]: ...


class Drawings(NamedTuple):
    """What messages call a model's picture of a board that it read, and of one it predicts."""

    read: str
    predicted: str


IN_PYTHON = Drawings("render(start(board))", "render")


class Mismatch(Exception):
    """The message is one line, and `detail` shows the cells."""

    def __init__(self, message: str, detail: str = "", state: Any = None) -> None:
        super().__init__(message)
        self.detail = detail
        self.state = state
        """The one that was drawn wrongly."""


class Replay:
    def __init__(
        self, rules: WorldModel, moments: list[Moment], drawings: Drawings = IN_PYTHON
    ) -> None:
        """`moments` is the history, which grows."""
        self._drawings = drawings
        self.rules = rules
        self.state: Any = Ending.UNKNOWN
        """After the steps followed so far. An Ending where the model has none."""
        self.followed = 0
        self.predicted = 0
        self.predicted_endings = 0
        self.last_predicted = 0
        self.changed_cells = 0
        self.predicted_cells = 0
        """Of the cells that changed, those that were drawn and not left as wildcards."""
        self.unexplained: list[int] = []
        """The steps that the model called unknown. The state is then read from the board anew."""
        self.tried: set[tuple[Hashable, Key]] = set()
        self._moments = moments
        self._bars: dict[int, Any] = {}
        self._bars_seen = 0

    def catch_up(self) -> None:
        while self.followed < len(self._moments):
            self.advance()

    def advance(self) -> None:
        """Raises Mismatch, or whatever the model does; `followed` is then that step."""
        # A bar is found at its first tick, and the steps before that must ignore it too.
        for moment in self._moments[self._bars_seen :]:
            self._bars[moment.level] = moment.bar_mask | self._bars.get(moment.level, False)
        self._bars_seen = len(self._moments)
        self._follow(self._moments[self.followed])
        self.followed += 1

    def failure(self, why: str) -> str:
        """The verdict, when `advance` has raised."""
        moment = self._moments[self.followed]
        return f"FAILS on level {moment.level} at step {moment!r}\n{why}{self._unexplained()}"

    def verdict(self) -> tuple[bool, str]:
        """Whether a model that has followed every step passes, and the words for that."""
        if self.changed_cells and not self.predicted_cells:
            drawing = self._drawings.predicted
            return False, f"FAILS: {drawing} leaves every cell that ever changed unknown."
        if self.state is Ending.UNKNOWN and self._moments[-1].known:
            return False, "FAILS: start returns UNKNOWN for the present board."
        share = self.predicted_cells / self.changed_cells if self.changed_cells else None
        drawn = "" if share is None else f", and {share:.0%} of the cells that they changed"
        said = f"Passes: it predicts {self.predicted} steps{drawn}. It now checks each move."
        return True, said + self._unexplained()

    def lapse(self, why: str) -> str:
        """Why a batch stops, when `advance` has raised for the model in force."""
        return f"the world model failed at step {self.followed}, and is off: {why}"

    @property
    def foresaw_win(self) -> bool:
        """Such a model is worth keeping, even if the next level is beyond it."""
        return self._moments[-1].won and self.last_predicted == self._moments[-1].index

    @property
    def foresees(self) -> bool:
        """Whether it has predicted a change, or an ending where nothing else changed."""
        return bool(self.predicted_cells if self.changed_cells else self.predicted_endings)

    def proof(self) -> dict[str, Any] | None:
        """The fields of a `Proven`. Only a model that has predicted something is worth keeping."""
        if not self.foresees:
            return None
        level = self._moments[self.last_predicted - 1].level
        return {"source": self.rules.source, "level": level, "steps": self.predicted}

    def render(self, state: Any, level: int) -> Grid:
        """With status bars as wildcards."""
        return np.where(self._bars[level], ANY, self.rules.render(state))

    def _unexplained(self) -> str:
        steps = self.unexplained
        listed = ", ".join(map(str, steps[-MAX_STEPS_LISTED:]))
        said = f"\nUNKNOWN at {len(steps)} played steps ({listed}); the board was read anew."
        return said if steps else ""

    def _follow(self, moment: Moment) -> None:
        if not moment.known:
            self.state = Ending.UNKNOWN
            return
        predicted = Ending.UNKNOWN
        if not isinstance(self.state, Ending) and moment.action != 0:
            predicted = self._predict(moment)
        if moment.died or (moment.won and not moment.restarted):
            self.state = Ending.DEAD if moment.died else Ending.WIN
        elif isinstance(predicted, Ending):
            self.state = self.rules.start(moment)
            if not isinstance(self.state, Ending):
                self._compare(self.state, moment, self._drawings.read)
        else:
            self.state = predicted

    def _predict(self, moment: Moment) -> Any:
        after = self.rules.step(self.state, moment.action)
        if after is Ending.UNKNOWN:
            self.unexplained.append(moment.index)
            self.tried.add((frozen(self.state), moment.action))
            return after
        said = after if isinstance(after, Ending) else None
        seen = Ending.WIN if moment.won else Ending.DEAD if moment.died else None
        if said is not seen and not (said is None and _ran_out(moment)):
            expected, saw = (e.value if e else "the level go on" for e in (said, seen))
            raise Mismatch(f"expected {expected}, saw {saw}", _brief("State before", self.state))
        if seen is None:
            drawn = self._compare(after, moment, self._drawings.predicted)
            changed = (moment.board != moment.before) & ~self._bars[moment.level]
            self.changed_cells += int(changed.sum())
            self.predicted_cells += int((changed & (drawn != ANY)).sum())
        self.predicted += 1
        self.predicted_endings += said is not None
        self.last_predicted = moment.index
        return after

    def _compare(self, state: Any, moment: Moment, source: str) -> Grid:
        drawn, board = self.render(state, moment.level), moment.board
        ys, xs = np.nonzero((drawn != ANY) & (drawn != board))
        if not len(xs):
            return drawn
        x0, x1, y0, y1 = map(int, (xs.min(), xs.max() + 1, ys.min(), ys.max() + 1))
        cells = [
            f"{x},{y} is {board[y, x]}, not {drawn[y, x]}"
            for x, y in zip(xs[:MAX_CELLS_LISTED], ys, strict=False)
        ]
        detail = ["; ".join(cells) + ("; ..." if len(xs) > len(cells) else "")]
        if len(xs) > len(cells):
            box = np.s_[y0 : min(y1, y0 + MAX_EXCERPT), x0 : min(x1, x0 + MAX_EXCERPT)]
            detail += ["Model:", text(drawn[box], x0, y0), "Game:", text(board[box], x0, y0)]
        if source == self._drawings.predicted:
            detail.append(_brief("State before", self.state))
        detail.append(_brief("State drawn", state))
        message = f"{source} is wrong in {len(xs)} cells of {x0}:{x1},{y0}:{y1}"
        raise Mismatch(message, "\n".join(detail), state)


def _ran_out(moment: Moment) -> bool:
    """Models needn't count a status bar down, so the death at its end is none of their fault."""
    return moment.died and any(bar.steps_left == 0 or not bar.value for bar in moment.bars)


def _brief(title: str, state: Any) -> str:
    return f"{title}: {' '.join(repr(state).split())[:MAX_STATE_CHARACTERS]}"
