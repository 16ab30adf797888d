"""The one interface that local games and the REST API both offer."""

from typing import Any, Protocol

from arcloom.arena.types import Action, Observation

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
        """What `RemoteArena.session` needs to go on from here; None if only a replay can."""
