"""The failures that callers tell apart."""


class UserError(Exception):
    """Something the user can mend. The message is one line that says how."""


class ArenaError(Exception):
    """The arena can't go on, and the request was provably not applied."""


class CardExpired(ArenaError):
    """The server no longer knows the scorecard or the game on it."""


class GameEnded(ArenaError):
    """The game is lost or won, and takes only RESET."""


class OutcomeUnknown(Exception):
    """A request left and no usable reply came, so the action may have been applied."""


class NoAccess(ArenaError, UserError):
    """The server can't be reached, or refuses the key."""
