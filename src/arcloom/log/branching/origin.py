"""Where a forked play came from."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel


class Origin(BaseModel, frozen=True):
    """Steps 0 to `step` are those of the `play` of `run`, and so are the events up to `event`."""

    version: Literal[1] = 1
    run: str
    run_id: str = ""
    """Another run may since have taken the name. Forks of version 0.2 have only that."""
    play: str
    step: int
    event: int
    moment: datetime
    """When the source stood there. The branch sees the journal as it was then."""
    engine_seed: int
    disguise_seed: int
    """The game stays the source's. The branch's own seed is for its player alone."""
    unapplied: tuple[int, ...] = ()
    """The steps whose replies were lost and which the server never got. A replay skips them."""
    lacks: tuple[str, ...] = ()
    """What the source hadn't kept of that moment."""
