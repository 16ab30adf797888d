"""The ways in which the harness cuts something short."""

from arcloom.log.events import Status


class Refusal(Exception):
    """The player asked for something that can't be done. It cost nothing; the message says why."""


class Closed(Refusal):
    """No action can be played just now, whichever it is."""


class Halt(Exception):
    """The game ends here, with this status. Nodes and tools let it pass."""

    def __init__(self, status: Status, reason: str = "") -> None:
        super().__init__(reason or status)
        self.status = status
        self.reason = reason


class Done(Halt):
    """A player has nothing more to try. Raise it, or return it from a player's function."""

    def __init__(self, reason: str = "") -> None:
        super().__init__("done", reason or "The player said that it was done.")


class Fault(Exception):
    """A bug in code that plays: a node, a tool, a veto or a perceiver. Its cause has the trace."""


class TurnOver(Exception):
    """A wait was given up so that the inbox can be read. The next turn takes it up again."""
