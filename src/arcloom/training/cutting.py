"""Cuts a long conversation between turns, into pieces that each make sense alone."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from arcloom.arena.errors import UserError
from arcloom.log.events import Hinted, Named
from arcloom.log.game_log import GameLog
from arcloom.log.transcript import Message
from arcloom.models.size import CHARACTERS_PER_TOKEN, MESSAGE_TOKENS, PICTURE_TOKENS
from arcloom.rewiring.live import perceiver_for
from arcloom.rewiring.spec.versions import read_versions
from arcloom.runtime.history import History
from arcloom.runtime.prompts import PromptFault, Prompts
from arcloom.training.conversations import Conversation, Entry, joined
from arcloom.vision.words.describe import scene


class Openings:
    """A piece begins as a conversation does after a compaction: the board, then the briefing."""

    def __init__(self, log: GameLog) -> None:
        self._log = log

    @cached_property
    def _play(self) -> tuple[History, Prompts]:
        (version,) = read_versions(self._log, newest_only=True)
        history = History(self._log, perceiver_for(self._log, version.spec))
        return history, Prompts(version.prompts, version.spec.prompt_set)

    def __call__(self, reply: Entry) -> Entry:
        (history, prompts), log, so_far = self._play, self._log, range(reply.step + 1)
        names = {at.event.thing: at.event.name for at in log.events(Named, steps=so_far[:-1])}
        hints = [at.event.text for at in log.events(Hinted, steps=so_far[:-1]) if at.event.text]
        board = scene(history.percept(reply.step), names)
        board = "" if any(board in told.text for told in reply.briefing) else board
        known = {"summary": "", "notes": "", "steps": [], "hints": hints, "scene": board}
        try:
            recap = prompts.render("compacted", **known)
        except PromptFault as fault:
            raise UserError(f"{fault} A cut gives it only {', '.join(known)}.") from fault
        return Entry(reply.number, reply.step, joined(Message("human", recap), *reply.briefing))


def pieces(
    conversation: Conversation, most: int | None, opening: Callable[[Entry], Entry]
) -> Iterator[list[Entry]]:
    """Each ends with a reply, since nothing after that is learnt from. One turn may not fit."""
    system = [entry for entry in conversation.entries[:1] if entry.message.speaker == "system"]
    piece: list[Entry] = []
    for turn in _turns(conversation):
        if piece and most and tokens(conversation, _to_last_reply(piece + turn)) > most:
            yield _to_last_reply(piece)
            piece = [*system, opening(turn[0])]
        piece += turn
    yield _to_last_reply(piece)


def tokens(conversation: Conversation, entries: Sequence[Entry]) -> int:
    text = len(json.dumps(conversation.tools)) + sum(len(one.message.words) for one in entries)
    pictures = sum(len(one.message.pictures) for one in entries) * conversation.has_pictures
    return text // CHARACTERS_PER_TOKEN + MESSAGE_TOKENS * len(entries) + PICTURE_TOKENS * pictures


def _turns(conversation: Conversation) -> list[list[Entry]]:
    """Each but the first begins with the first reply to a new briefing."""
    turns, step = [list[Entry]()], conversation.replies[0].step
    for entry in conversation.entries:
        if entry.is_reply and entry.briefing and entry.step > step:
            turns.append([])
        step = entry.step if entry.is_reply else step
        turns[-1].append(entry)
    return turns


def _to_last_reply(entries: list[Entry]) -> list[Entry]:
    return entries[: max(n for n, entry in enumerate(entries, 1) if entry.is_reply)]
