"""The player's own computing: Python, and world models written in it."""

from typing import Literal

from tools.context import Context
from tools.kernel.kept import recall_model
from tools.kernel.kernel import Kernel
from tools.signals import Refusal
from tools.tool import Reply


def python(context: Context, code: str) -> Reply:
    return context.part(Kernel).run(code)


def world_model(
    context: Context,
    code: str | None = None,
    find: Literal["win", "unknown"] | None = None,
    go: bool = False,
    recall: bool = False,
) -> Reply:
    if code and recall:
        raise Refusal("Give `code` or `recall`, not both.")
    return context.part(Kernel).model(recall_model(context) if recall else code or None, find, go)
