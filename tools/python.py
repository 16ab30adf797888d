"""python: the player's own computing, in the sandbox."""

from arcloom import Context, Reply
from arcloom.kit import Kernel


def python(context: Context, code: str) -> Reply:
    return context.part(Kernel).run(code)
