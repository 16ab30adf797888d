"""What a game's log records of its rules."""

from arcloom.log.events import Event
from arcloom.log.game_log import GameLog


class RulesGiven(Event):
    """The world model is this text from here on. It is empty when Python takes over."""

    source: str
    from_level: int = 1


def latest_rules(log: GameLog) -> RulesGiven | None:
    """The world model, if that is a text of rules."""
    given = log.latest(RulesGiven)
    return given.event if given and given.event.source else None
