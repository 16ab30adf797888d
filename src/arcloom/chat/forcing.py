"""Makes a model's reply play an action, by whatever means its server obeys."""

import re
from collections.abc import Sequence

from langchain_core.messages import AIMessage

from arcloom.arena.types import ACTION_NAMES, CLICK, RESET, SIZE, Action
from arcloom.chat.conversation import Conversation
from arcloom.models.repair import is_cut_off
from arcloom.models.wire.arguments import Json
from arcloom.runtime.batches import stuck_actions
from arcloom.runtime.context import Context

# A model that has to be forced is no better at long batches.
FORCED_STEPS = 4
MEANS = ("tool", "schema", "any")


class Forcing:
    """A server may ignore one means in silence, so they take turns until one works."""

    def __init__(self, chat: Conversation) -> None:
        self._chat = chat
        self._means = 0
        self._tried_at: tuple[str, int] | None = None

    def ask(self, tools: Sequence[Json]) -> AIMessage:
        chat, context = self._chat, self._chat.context
        now = (chat.model, len(context.history))
        self._means += self._tried_at == now
        self._tried_at, means = now, MEANS[self._means % len(MEANS)]
        by_schema = not chat.is_seated and (chat.partner.obeys_schema_only or means == "schema")
        actions = [action.name for action in _playable(context)]
        chat.tell(context.prompts.render("slips/play_now", actions=actions, json=by_schema))
        choice = "any" if means == "any" and not by_schema else "act"
        schema = legal_batch(context) if by_schema else None
        return chat.ask(tools, choice, schema=schema, amend=self._call_in_prose)

    def _call_in_prose(self, reply: AIMessage) -> AIMessage:
        """The last resort: a reply that has no call, but names one action, plays that."""
        names = set(re.findall(r"\b(?:ACTION[1-57]|RESET)\b", reply.text))
        if reply.tool_calls or is_cut_off(reply) or len(names) != 1:
            return reply
        arguments = {"steps": [{"action": names.pop()}]}
        call = {"id": f"said{len(self._chat.messages):05}", "name": "act", "args": arguments}
        return reply.model_copy(update={"tool_calls": [call]})


def legal_batch(context: Context) -> Json:
    """A JSON schema of `act`'s arguments that only the actions now worth playing fit."""
    playable, stuck = _playable(context), stuck_actions(context)
    more: Json = {}
    if context.options.require_predictions:
        more["expect"] = {"type": "string", "enum": ["change", "noop"]}
    steps = []
    if keys := [action.name for action in playable if action.id != CLICK]:
        steps.append(_object(action={"type": "string", "enum": keys}, **more))
    if any(action.id == CLICK for action in playable):
        place: Json = {"type": "integer", "minimum": 0, "maximum": SIZE - 1}
        spent = {action.x for action in stuck if action.id == CLICK}
        x = {"type": "integer", "enum": sorted(set(range(SIZE)) - spent)} if spent else place
        click = {"type": "string", "enum": [ACTION_NAMES[CLICK]]}
        steps.append(_object(action=click, x=x, y=place, **more))
    most = 1 if RESET in playable else FORCED_STEPS
    items = steps[0] if len(steps) == 1 else {"anyOf": steps}
    batch: Json = {"steps": {"type": "array", "items": items, "minItems": 1, "maxItems": most}}
    if stuck.issuperset(playable):
        batch["allow_noops"] = {"type": "boolean", "enum": [True]}
    return _object(**batch)


def _playable(context: Context) -> Sequence[Action]:
    """A click stands for all clicks. RESET is offered only when nothing else is."""
    offered = [
        Action(id_, 0, 0) if id_ == CLICK else Action(id_) for id_ in range(1, len(ACTION_NAMES))
    ]
    legal = [action for action in offered if not context.gate.objection(action)]
    stuck = stuck_actions(context)
    return [a for a in legal if a.id == CLICK or a not in stuck] or legal or [RESET]


def _object(**properties: Json) -> Json:
    fixed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **fixed}
