"""The one interface that local games and the REST API both offer."""

from collections.abc import Sequence
from typing import Any, Protocol

from arena.types import Action, GameInfo, Observation

type Ticket = dict[str, Any]
"""JSON that lets another process take over a remote game or card. It holds no key."""


class Session(Protocol):
    """One play of one game."""

    def send(self, action: Action, reasoning: str = "") -> Observation:
        """Play `action`; the first must be RESET, which opens the game.

        Raises ArenaError if it wasn't applied, and OutcomeUnknown if it may have been.
        """

    @property
    def ticket(self) -> Ticket | None:
        """What `Arena.session` needs to go on from here; None if only a replay can."""


class Arena(Protocol):
    """A source of games with at most one scorecard. Threads may share it."""

    def games(self) -> list[GameInfo]: ...

    def open_card(self, tags: Sequence[str] = (), *, competition: bool = False) -> Ticket | None:
        """Open the scorecard that later sessions play on; None where there are no cards."""

    def use_card(self, card: Ticket) -> None:
        """Play on a card that was opened earlier, or by another process."""

    def session(self, game: GameInfo, seed: int = 0, ticket: Ticket | None = None) -> Session: ...

    def close_card(self) -> dict[str, Any] | None:
        """Close the card and return the server's scorecard; None if it has none to give."""
