"""python: the player's own computing, in the sandbox."""

from arcloom.runtime.context import Context
from arcloom.runtime.tool import Reply
from arcloom.worlds.sandbox.kernel import Kernel


def python(context: Context, code: str) -> Reply:
    return context.part(Kernel).run(code)
