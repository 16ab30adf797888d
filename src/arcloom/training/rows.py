"""The rows of a data set: whole conversations, and pairs of replies from forks of one step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from arcloom.files import drafting
from arcloom.log.game_log import GameLog
from arcloom.results import GameResult, Tally
from arcloom.run.runs import Play, Run
from arcloom.training.conversations import (
    Conversation,
    Entry,
    Json,
    Win,
    read_conversations,
    spelt,
)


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
class Episode:
    """One play, as one role had it."""

    run: Run
    play: Play
    result: GameResult
    conversations: list[Conversation]
    wins: list[Win]

    @classmethod
    def read(cls, run: Run, play: Play, log: GameLog, role: str) -> Self:
        result = Tally(play).result(log, live=False)
        baselines = None if result.score is None else result.baselines
        return cls(run, play, result, *read_conversations(log, role, baselines))

    @property
    def efficiency(self) -> float | None:
        """The baselines' actions over its own, on the levels that it won."""
        human = sum(win.baseline or 0 for win in self.wins)
        return human / sum(win.actions for win in self.wins) if human else None

    @property
    def outcome(self) -> tuple[int, int]:
        """More levels are better, and then fewer actions to win them."""
        return len(self.wins), -max((win.step for win in self.wins), default=0)


def sft_rows(episode: Episode, log: GameLog, images: Path) -> Iterator[SftRow]:
    """A conversation ends with its last reply, since nothing after that is learnt from."""
    for conversation in episode.conversations:
        replies = [entry for entry in conversation.entries if entry.is_reply]
        entries = [entry for entry in conversation.entries if entry.number <= replies[-1].number]
        messages, pictures = spelt(conversation, entries)
        yield SftRow(
            run=episode.run.name,
            play=episode.play.name,
            game_id=episode.play.game.game_id,
            levels_won=len(episode.wins),
            efficiency=episode.efficiency,
            score=episode.result.score,
            rewards=[reply.reward for reply in replies],
            steps=[reply.step for reply in replies],
            messages=messages,
            tools=conversation.tools,
            images=_saved(log, pictures, images),
        )


def preference_row(
    better: Episode, worse: Episode, event: int, images: Path
) -> PreferenceRow | None:
    """Their first replies after that event that differ, if both were made to the same board."""
    pairs = zip(_replies(better, event), _replies(worse, event), strict=False)
    for (conversation, chosen), (_, rejected) in pairs:
        if chosen.step != rejected.step:
            break
        if chosen.message.words != rejected.message.words:
            before = [entry for entry in conversation.entries if entry.number < chosen.number]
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


def _replies(episode: Episode, after: int) -> Iterator[tuple[Conversation, Entry]]:
    for conversation in episode.conversations:
        for entry in conversation.entries:
            if entry.is_reply and entry.number > after:
                yield conversation, entry


def _saved(log: GameLog, names: Sequence[str], folder: Path) -> list[str]:
    """A picture's name is its hash, so each is written once."""
    paths = [folder / f"{Path(name).name}.png" for name in names]
    for name, path in zip(names, paths, strict=True):
        if not path.exists():
            with drafting(path) as draft:
                draft.write_bytes(log.picture(name))
    return list(map(str, paths))
