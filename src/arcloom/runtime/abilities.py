"""What a node says of itself, so that the library need not know any node by its name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Does:
    """A decorator for a node. A node works without one, but is then checked only as it runs."""

    asks: str = ""
    """The role whose model it calls, so that a missing model is named before the game starts."""
    briefs: bool = False
    """It briefs the planner's conversation, so each turn is told from where that stands."""
    proposes: bool = False
    """It fills the state's `proposal`."""
    runs_proposal: bool = False
    acts: bool = False
    """It plays actions of its own choice."""
    recap: Callable[[Any, Any], dict[str, Any]] | None = None
    """From the state and the Context to values for the prompt that follows a compaction."""
    after_win: Callable[[Any], None] | None = None
    """Called with the Context once the game is won, since no turn follows the last level."""

    def __call__[F: Callable[..., Any]](self, node: F) -> F:
        vars(node)["does"] = self
        return node


def does(node: object) -> Does:
    found = getattr(node, "does", None)
    return found if isinstance(found, Does) else Does()
