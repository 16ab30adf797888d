"""world_model: the player's model of the game, checked against the history and searched."""

from typing import Literal

from arcloom import Context, Reply
from arcloom.kit import use_model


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
    manual = context.prompts.render("rules/reference") if reference else ""
    if manual and not (code or rules or recall or find or go):
        return Reply(manual)
    reply = use_model(context, code, rules, recall=recall, from_level=from_level, find=find, go=go)
    return Reply(f"{manual}\n\n{reply.text}".lstrip(), reply.pictures)
