"""The player's own computing."""

from tools.context import Context
from tools.kernel.kernel import Kernel
from tools.tool import Reply


def python(context: Context, code: str) -> Reply:
    return context.part(Kernel).run(code)
