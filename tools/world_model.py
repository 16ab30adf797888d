"""world_model: the player's model of the game, checked against the history and searched."""

import re
from typing import Literal

from arcloom.runtime.context import Context
from arcloom.runtime.signals import Refusal
from arcloom.runtime.tool import Reply
from arcloom.worlds.rule_model.events import RulesGiven, latest_rules
from arcloom.worlds.rule_model.keeper import Keeper
from arcloom.worlds.sandbox.inside.limits import MAX_SOURCE
from arcloom.worlds.sandbox.kept import recall_model
from arcloom.worlds.sandbox.kernel import Kernel
from arcloom.worlds.sandbox.selfcheck import python_is_on

# No Python begins with this line, so rules that are given as `code` are known by it.
_RULES = re.compile(r"\ufeff?(?:\s|#[^\n\r]*+)*+rules[ \t]+\d", re.IGNORECASE)


def world_model(
    context: Context,
    code: str | None = None,
    find: Literal["win", "unknown"] | None = None,
    go: bool = False,
    recall: bool = False,
    rules: str | None = None,
    from_level: int | None = None,
    reference: bool = False,
) -> Reply:
    python = python_is_on(context)
    if bool(code) + bool(rules) + recall > 1:
        raise Refusal("Give only one of `code`, `rules` and `recall`.")
    if reference:
        manual = context.prompts.render("rules/reference")
        if not (code or rules or recall or find or go):
            return Reply(manual)
        reply = world_model(context, code, find, go, recall, rules, from_level)
        return Reply(f"{manual}\n\n{reply.text}", reply.pictures)
    if recall:
        code, kept_from = recall_model(context)
        if kept_from is not None:
            code, rules, from_level = None, code, from_level or min(kept_from, _level(context))
    if code and _RULES.match(code):
        code, rules = None, code
    if not code and (given := _rules(context, rules, from_level)):
        context.part(Kernel).set_model_aside()
        return Reply(context.part(Keeper).model(given, find, go))
    if not python:
        raise Refusal("Python is off in this run: give `rules`. `reference` explains them.")
    if latest_rules(context.log):
        context.log.add(RulesGiven(source=""))
        context.part(Keeper).set_aside()
    return context.part(Kernel).model(code or None, find, go)


def model_passes(context: Context) -> bool:
    """Whether a world model is in force, in either language."""
    return context.part(Keeper).passes or context.part(Kernel).model_passes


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
