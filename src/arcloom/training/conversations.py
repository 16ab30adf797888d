"""A play's conversations as its model had them, with the replies that were played."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from arcloom.arena.score import level_score
from arcloom.arena.types import Action
from arcloom.chat.metered import PLANNER_ASIDE
from arcloom.log.events import ModelCall, Offered, Restarted, Said, Turn
from arcloom.log.game_log import GameLog, Logged, Record
from arcloom.log.transcript import Message, as_sent, read_message
from arcloom.training.credit import EXPLORER, PERSON, PLANNER, SEAT

type Json = dict[str, Any]

# From prompts/changed_call.md. Logs have no other sign that a node ran a call of its own.
OVERRULED = ", the graph ran: "


@dataclass(slots=True)
class Entry:
    """A message, and the event and step at which it was said. The rest is about a reply."""

    number: int
    step: int
    message: Message
    briefing: tuple[Message, ...] = ()
    """What the harness had said at that step."""
    node: str = ""
    is_played: bool = True
    names_its_actions: bool = False
    reward: float = 0.0

    @property
    def is_reply(self) -> bool:
        return self.message.speaker == "ai"


@dataclass(slots=True)
class Conversation:
    """From one system prompt to the next compaction."""

    tools: list[Json]
    has_pictures: bool
    entries: list[Entry] = field(default_factory=list)

    @property
    def replies(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_reply]


@dataclass(frozen=True, slots=True)
class Win:
    """A level that a reply won, at `step`."""

    step: int
    actions: int
    baseline: int | None


def read_conversations(
    log: GameLog, role: str, baselines: Sequence[int], *, pictures: bool, after: int = 0
) -> tuple[list[Conversation], list[Win]]:
    """Those that hold a reply that was played, and the levels that these won `after` that step."""
    kinds = (Said, Offered, Restarted, ModelCall)
    events = sorted((at for kind in kinds for at in log.events(kind)), key=lambda at: at.number)
    found, records = _conversations(events, role, pictures), log.records(1)
    if role == PLANNER:  # A node that asks the planner's model may be the player itself.
        asides = _conversations(events, PLANNER_ASIDE, pictures)
        found += [one for one in asides if one.tools or not found]
    replies = sorted((reply for one in found for reply in one.replies), key=lambda at: at.number)
    steps = sorted({reply.step for reply in replies})
    followed = {
        step: records[step:end] for step, end in zip(steps, [*steps[1:], None], strict=False)
    }
    for conversation in found:
        for place, entry in enumerate(conversation.entries, 1):
            if entry.is_reply:
                told = takewhile(lambda later: not later.is_reply, conversation.entries[place:])
                _judge(entry, [one.message for one in told], followed[entry.step])
        conversation.entries = _without_unplayed(conversation.entries)
    wins = list(_rewarded(log, replies, followed, baselines, after))
    return [one for one in found if one.replies], wins


def joined(first: Message, *others: Message) -> Message:
    text = "\n".join(message.text for message in (first, *others))
    return replace(first, text=text, pictures=sum((one.pictures for one in others), first.pictures))


def _conversations(events: Sequence[Logged[Any]], role: str, pictures: bool) -> list[Conversation]:
    found, node = [Conversation([], pictures)], ""
    sent: list[Json] = []
    briefings: dict[int, tuple[Message, ...]] = {}
    for logged in events:
        event, now = logged.event, found[-1]
        if (getattr(event, "conversation", "") or event.role) != role:
            continue
        if isinstance(event, Restarted):
            found.append(Conversation(now.tools, pictures))
            sent, briefings = [], {}
        elif isinstance(event, Offered):
            offered = (*now.tools, *event.tools) if now.replies else event.tools
            now.tools = list({tool["function"]["name"]: tool for tool in offered}.values())
        elif isinstance(event, ModelCall):
            now.has_pictures = event.pictures > 0 or (event.model == SEAT and pictures)
            node = event.node
        else:
            briefing, place = briefings.get(logged.step, ()), as_sent(sent, event.message)
            entry = Entry(logged.number, logged.step, read_message(sent[place]), briefing, node)
            now.entries[place : place + 1] = [entry]
            del now.entries[len(sent) :]
            if event.message["type"] == "human":
                briefings[logged.step] = (*briefing, read_message(event.message))
    return [one for one in found if one.replies]


def _judge(reply: Entry, told: Sequence[Message], records: Sequence[Record]) -> None:
    """`told` and `records` are what followed it. Only these tell of a node that has no `tools`."""
    refused = {message.answers for message in told if message.refused}
    calls = [call for call in reply.message.calls if call.id not in refused]
    is_overruled = any(OVERRULED in message.text for message in told)
    reply.is_played = not is_overruled and bool(calls or not reply.message.calls)
    named = [one for call in calls if call.tool == "act" for one in _actions(call.arguments)]
    if reply.is_played and named:
        played = [one.action for one in takewhile(lambda one: one.by == records[0].by, records)]
        reply.is_played = reply.names_its_actions = [] != played == named[: len(played)]


def _actions(arguments: Json) -> list[Action]:
    """Empty for an `act` of another form than ours."""
    try:
        steps = [{"action": one} if isinstance(one, str) else one for one in arguments["steps"]]
        places = [[int(one[key]) for key in "xy" if one.get(key) is not None] for one in steps]
        return [Action.named(one["action"], *at) for one, at in zip(steps, places, strict=True)]
    except (LookupError, TypeError, ValueError, AttributeError):
        return []


def _without_unplayed(entries: Sequence[Entry]) -> list[Entry]:
    """A trainer learns from every reply. What followed one that goes joins the message before."""
    kept: list[Entry] = []
    is_orphan = False
    for entry in entries:
        is_orphan = not entry.is_played if entry.is_reply else is_orphan
        if not is_orphan:
            kept.append(entry)
        elif entry.is_reply:
            continue
        elif kept and kept[-1].message.speaker in ("human", "tool"):
            kept[-1] = replace(kept[-1], message=joined(kept[-1].message, entry.message))
        else:
            kept.append(replace(entry, message=replace(entry.message, speaker="human", answers="")))
    return kept


def _rewarded(
    log: GameLog,
    replies: Sequence[Entry],
    followed: dict[int, list[Record]],
    baselines: Sequence[int],
    after: int,
) -> Iterator[Win]:
    """A level's score, from 0 to 1, goes to the reply whose action won it."""
    last = {one.step: one for one in sorted(replies, key=lambda one: one.names_its_actions)}
    nodes = {node for turn in log.events(Turn) for node in turn.event.seconds} - {PLANNER, SEAT}
    spent = log.level_actions()
    for step, records in followed.items():
        reply = last[step]
        explores = any(call.tool == "explore" for call in reply.message.calls)
        own = records[0].by if reply.names_its_actions else reply.node
        others = (nodes - {own}) | {PERSON, *([] if explores else [EXPLORER])}
        for record in records if reply.is_played else ():
            won = record.levels_completed > record.level and record.index > after
            if won and record.by not in others:
                baseline = baselines[record.level] if record.level < len(baselines) else None
                reply.reward += min(level_score(baseline, spent[record.level]), 1.0)
                yield Win(record.index, spent[record.level], baseline)
