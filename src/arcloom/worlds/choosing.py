"""Puts one world model in force at a time, whether it is written as rules or as Python."""

import re
from typing import Literal

from arcloom.runtime.context import Context
from arcloom.runtime.signals import Refusal
from arcloom.runtime.tools import Reply
from arcloom.worlds.rule_model.events import RulesGiven, latest_rules
from arcloom.worlds.rule_model.keeper import Keeper
from arcloom.worlds.sandbox.inside.limits import MAX_SOURCE
from arcloom.worlds.sandbox.kept import recall_model
from arcloom.worlds.sandbox.kernel import Kernel
from arcloom.worlds.sandbox.selfcheck import python_is_on

# No Python begins with this line, so rules that are given as `code` are known by it.
_RULES = re.compile(r"\ufeff?(?:\s|#[^\n\r]*+)*+rules[ \t]+\d", re.IGNORECASE)
# The harness opens nothing in the sandbox's folder.
_PRINT_MODEL = "import os\nif os.path.exists('world.py'): print(open('world.py').read())"


def use_model(
    context: Context,
    code: str | None = None,
    rules: str | None = None,
    *,
    recall: bool = False,
    from_level: int | None = None,
    find: Literal["win", "unknown"] | None = None,
    go: bool = False,
) -> Reply:
    """Check the model given, the one kept in the journal, or else the last. Then search it."""
    if bool(code) + bool(rules) + recall > 1:
        raise Refusal("Give only one of `code`, `rules` and `recall`.")
    if recall:
        code, kept_from = recall_model(context)
        if kept_from is not None:
            code, rules, from_level = None, code, from_level or min(kept_from, _level(context))
    if code and _RULES.match(code):
        code, rules = None, code
    if not code and (given := _rules(context, rules, from_level)):
        context.part(Kernel).set_model_aside()
        return Reply(context.part(Keeper).model(given, find, go))
    if not python_is_on(context):
        raise Refusal("Python is off in this run: give `rules`. `reference` explains them.")
    if latest_rules(context.log):
        context.log.add(RulesGiven(source=""))
        context.part(Keeper).set_aside()
    return context.part(Kernel).model(code or None, find, go)


def model_passes(context: Context) -> bool:
    """Whether a world model is in force, in either language."""
    return context.part(Keeper).passes or context.part(Kernel).model_passes


def model_source(context: Context) -> tuple[Literal["rules", "python"], str]:
    """The language and the text of the last model, which is empty if there is none."""
    if rules := latest_rules(context.log):
        return "rules", rules.source
    return "python", context.part(Kernel).run(_PRINT_MODEL).text if python_is_on(context) else ""


def _rules(context: Context, source: str | None, from_level: int | None) -> RulesGiven | None:
    """The rules to use, if any. What isn't given stays as it was."""
    last = latest_rules(context.log)
    if not (source := source or (last.source if last else "")):
        return None
    if len(source) > MAX_SOURCE:
        raise Refusal(f"A world model holds at most {MAX_SOURCE:,} characters.")
    level = _level(context)
    if (from_level or 0) > level:
        raise Refusal(f"`from_level` is past this level, which is {level}.")
    first = max(from_level or min(last.from_level if last else 1, level), 1)
    # Half a surrogate pair, which models do write, can't be stored.
    given = RulesGiven(source=source.encode(errors="replace").decode(), from_level=first)
    if given != last:
        context.log.add(given)
    return given


def _level(context: Context) -> int:
    return context.history.latest.step.observation.levels_completed + 1
