"""The rows of a data set: whole conversations, and pairs of replies from forks of one step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from arcloom.files import write
from arcloom.log.game_log import GameLog
from arcloom.results import GameResult, Tally
from arcloom.run.runs import Play, Run
from arcloom.training.conversations import Conversation, Entry, Json, Win, read_conversations
from arcloom.training.cutting import Openings, pieces, tokens

ROLES = {"system": "system", "human": "user", "ai": "assistant", "tool": "tool"}


class SftRow(BaseModel):
    """`rewards` and `steps` have an entry for each assistant message. `images` are paths."""

    version: Literal[1] = 1
    run: str
    play: str
    game_id: str
    levels_won: int
    efficiency: float | None
    score: float | None
    rewards: list[float]
    steps: list[int]
    messages: list[Json]
    tools: list[Json]
    images: list[str]


class PreferenceRow(BaseModel):
    version: Literal[1] = 1
    game_id: str
    step: int
    chosen_from: str
    rejected_from: str
    prompt: list[Json]
    chosen: list[Json]
    rejected: list[Json]
    tools: list[Json]
    images: list[str]


@dataclass(frozen=True, slots=True)
class Played:
    """One play, as one role had it."""

    run: Run
    play: Play
    result: GameResult
    conversations: list[Conversation]
    wins: list[Win]

    @classmethod
    def read(cls, run: Run, play: Play, log: GameLog, role: str, after: int = 0) -> Self:
        """Its wins are those `after` that step, and never those that a fork inherited."""
        result = Tally(play).result(log, live=False)
        baselines = () if result.score is None else result.baselines or ()
        pictures = run.record.settings.get("max_pictures") != 0
        after = max(after, play.origin.step if play.origin else 0)
        found = read_conversations(log, role, baselines, pictures=pictures, after=after)
        return cls(run, play, result, *found)

    @property
    def efficiency(self) -> float | None:
        """The baselines' actions over its own, on the levels that it won."""
        human = sum(win.baseline or 0 for win in self.wins)
        return human / sum(win.actions for win in self.wins) if human else None

    @property
    def outcome(self) -> tuple[int, int]:
        """More levels are better, and then fewer actions to win them."""
        return len(self.wins), -max((win.step for win in self.wins), default=0)


def sft_rows(
    played: Played, log: GameLog, images: Path, most: int | None
) -> Iterator[SftRow | None]:
    """None stands for a turn that alone takes more than `most` tokens."""
    opening, origin = Openings(log), played.play.origin
    for conversation in played.conversations:
        for entries in pieces(conversation, most, opening):
            if origin and entries[-1].number <= origin.event:
                continue  # All of it is the source's.
            if most and tokens(conversation, entries) > most:
                yield None
                continue
            replies = [entry for entry in entries if entry.is_reply]
            messages, pictures = spelt(conversation, entries)
            yield SftRow(
                run=played.run.name,
                play=played.play.name,
                game_id=played.play.game.game_id,
                levels_won=len(played.wins),
                efficiency=played.efficiency,
                score=played.result.score,
                rewards=[reply.reward for reply in replies],
                steps=[reply.step for reply in replies],
                messages=messages,
                tools=conversation.tools,
                images=_saved(log, pictures, images),
            )


def preference_row(better: Played, worse: Played, event: int, images: Path) -> PreferenceRow | None:
    """Their first replies after that event that differ, if both were made to the same board."""
    pairs = zip(_replies(better, event), _replies(worse, event), strict=False)
    for (conversation, chosen), (_, rejected) in pairs:
        if chosen.step != rejected.step:
            break
        if chosen.message.words != rejected.message.words:
            before = conversation.entries[: conversation.entries.index(chosen)]
            prompt, pictures = spelt(conversation, before)
            with better.run.reading(better.play) as log:
                paths = _saved(log, pictures, images)
            return PreferenceRow(
                game_id=better.play.game.game_id,
                step=chosen.step,
                chosen_from=f"{better.run.name}/{better.play.name}",
                rejected_from=f"{worse.run.name}/{worse.play.name}",
                prompt=prompt,
                chosen=spelt(conversation, [chosen])[0],
                rejected=spelt(conversation, [rejected])[0],
                tools=conversation.tools,
                images=paths,
            )
    return None


def spelt(conversation: Conversation, entries: Sequence[Entry]) -> tuple[list[Json], list[str]]:
    """The messages, and the names of their pictures. With any, all content is a list of parts."""
    shown = [entry.message.pictures if conversation.has_pictures else () for entry in entries]
    in_parts = conversation.has_pictures and any(e.message.pictures for e in conversation.entries)
    tools = {call.id: call.tool for e in conversation.entries for call in e.message.calls}
    messages = []
    for entry, pictures in zip(entries, shown, strict=True):
        said = entry.message
        parts = [{"type": "text", "text": said.text}, *({"type": "image"} for _ in pictures)]
        message: Json = {"role": ROLES[said.speaker], "content": parts if in_parts else said.text}
        if said.reasoning:  # Chat templates differ in which of the two they read.
            message |= {"thinking": said.reasoning, "reasoning_content": said.reasoning}
        if said.calls:
            message["tool_calls"] = [
                {
                    "id": c.id,
                    "type": "function",
                    "function": {"name": c.tool, "arguments": c.arguments},
                }
                for c in said.calls
            ]
        if said.answers:
            message |= {"name": tools.get(said.answers, ""), "tool_call_id": said.answers}
        messages.append(message)
    return messages, [name for pictures in shown for name in pictures]


def _replies(played: Played, after: int) -> Iterator[tuple[Conversation, Entry]]:
    for conversation in played.conversations:
        yield from ((conversation, one) for one in conversation.replies if one.number > after)


def _saved(log: GameLog, names: Sequence[str], folder: Path) -> list[str]:
    """A picture's name is its hash, so each is written once."""
    paths = [folder / f"{Path(name).name}.png" for name in names]
    for name, path in zip(names, paths, strict=True):
        if not path.exists():
            write(path, log.picture(name))
    return list(map(str, paths))
