"""What a plan must keep within."""

from collections.abc import Callable
from typing import NamedTuple

from arcloom.arena.types import Action


class Limits(NamedTuple):
    allows: Callable[[Action], bool]
    left: int
    """The actions that the timer allows now."""
    life: int
    """And after a RESET or a refill."""
    can_reset: bool
