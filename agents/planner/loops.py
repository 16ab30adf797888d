"""Keeps a model playing when it slips, repeats itself or only talks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from langchain_core.messages import AIMessage

from arcloom.arena.types import ACTION_NAMES, CLICK, RESET, SIZE, Action
from arcloom.chat.conversation import Conversation
from arcloom.models.repair import UNPARSED, finish_of, is_cut_off
from arcloom.models.wire.arguments import Json
from arcloom.runtime.context import Context
from arcloom.runtime.signals import Halt
from tools.act import stuck_actions

# Replies in a row of which nothing could be used: an action is forced, and the model is given up.
FORCE_AFTER_SLIPS = 2
MAX_SLIPS = 25
# Replies without an action: a reminder after each so many, a forced action, and giving up.
REMIND_EVERY = 12
FORCE_AFTER_IDLE = 48
MAX_IDLE_REPLIES = 100
# After so many forced turns in a row, turns begin with force, but for one in so many.
FORCED_TURNS = 2
FREE_TURN_EVERY = 16
# A model that has to be forced is no better at long batches.
FORCED_STEPS = 4


@dataclass(frozen=True, slots=True)
class Force:
    """See Request."""

    tool_choice: str | None = None
    schema: Json | None = None


class Coach:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._context = conversation.context
        self._model = ""
        self._slips = self._idle = self._forced_turns = self._means = 0
        self._forcing = False
        self._heard: set[str] = set()
        self._repeats: list[int] = []
        """The places of the replies since the last that was new."""

    def begin_turn(self) -> None:
        if self._idle:
            self._forced_turns = self._forced_turns + 1 if self._forcing else 0
        self._idle = 0
        self.forget()

    def forget(self) -> None:
        self._heard.clear()
        self._repeats.clear()

    def check_progress(self) -> None:
        """Halts the game if the model can't be made to play."""
        if self._model != self._conversation.model:  # It is not to blame for another's slips.
            self._model = self._conversation.model
            self._slips = self._idle = self._forced_turns = self._means = 0
        advice = "Try --graph lean, or --fallback explorer. `arcloom doctor` tests its tool calls."
        if self._slips >= MAX_SLIPS:
            self._slips = 0
            cause = f"The model made no usable tool call in {MAX_SLIPS} replies."
            raise Halt("failed", f"{cause} {advice}")
        if self._idle >= MAX_IDLE_REPLIES:
            cause = f"The model played no action in {MAX_IDLE_REPLIES} replies."
            raise Halt("failed", f"{cause} {advice}")

    def prepare(self) -> Force:
        """Say what the model needs to hear before its next reply, and how to constrain that."""
        context, conversation = self._context, self._conversation
        turns = self._forced_turns
        always = turns >= FORCED_TURNS and turns % FREE_TURN_EVERY != 0
        needed = always or self._slips >= FORCE_AFTER_SLIPS or self._idle >= FORCE_AFTER_IDLE
        self._forcing = needed and "act" in context.tools
        words = []
        if self._idle and self._idle % REMIND_EVERY == 0:
            words.append(context.prompts.render("slips/no_action", calls=self._idle))
        # A server may ignore one means in silence, so they take turns until one works.
        means = ("tool", "schema", "any")[self._means % 3]
        by_schema = conversation.partner.obeys_schema_only or means == "schema"
        if self._forcing:
            actions = [action.name for action in _playable(context)]
            words.append(context.prompts.render("slips/play_now", actions=actions, json=by_schema))
        if words:
            conversation.tell("\n".join(words))
        if not self._forcing:
            return Force()
        return (
            Force("act", legal_batch(context))
            if by_schema
            else Force("any" if means == "any" else "act")
        )

    def calls_in_prose(self, reply: AIMessage) -> AIMessage:
        """The last resort: a forced reply that has no call, but names one action, plays that."""
        names = set(re.findall(r"\b(?:ACTION[1-57]|RESET)\b", reply.text))
        if not self._forcing or reply.tool_calls or is_cut_off(reply) or len(names) != 1:
            return reply
        arguments = {"steps": [{"action": names.pop()}]}
        call = {
            "id": f"said{len(self._context.history):05}{self._idle}",
            "name": "act",
            "args": arguments,
        }
        return reply.model_copy(update={"tool_calls": [call]})

    def review(self, place: int, *, used: bool, acted: bool) -> None:
        """After the reply at `place` has been answered. `used`: one of its calls went through."""
        conversation, render = self._conversation, self._context.prompts.render
        reply, said = conversation.messages[place], conversation.plain[place]
        if isinstance(reply, AIMessage) and not reply.tool_calls and not used:
            unparsed = finish_of(reply) == UNPARSED
            slip = "cut_off" if is_cut_off(reply) else "bad_json" if unparsed else "no_call"
            conversation.tell(render(f"slips/{slip}"))
        answers = [message.text for message in conversation.plain[place + 1 :]]
        heard = repr(([(c.tool, c.arguments) for c in said.calls] or said.text, answers))
        repeated = heard in self._heard and not acted
        self._heard.add(heard)
        self._repeats = [*self._repeats, place] if repeated else []
        self._idle += 1
        self._slips = 0 if used and not repeated else self._slips + 1
        self._means += self._forcing and not acted
        if len(self._repeats) > 1:
            conversation.retract(self._repeats[0], render("slips/repeated"))
            del self._repeats[1:]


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
