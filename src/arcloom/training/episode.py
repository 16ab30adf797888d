"""`arcloom.Episode`: a game for a trainer's model to play."""

import hashlib
import json
import math
import secrets
import shutil
import tempfile
import threading
import time
import weakref
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from typing import Any, Self, cast

from pydantic import SecretStr

from arcloom.arena.disguise import Disguise
from arcloom.arena.errors import UserError
from arcloom.configuring import configured
from arcloom.journal.stores import open_journal
from arcloom.models.providers import SEAT
from arcloom.rewiring.edits import SetModel
from arcloom.run.checks import allow_open_files
from arcloom.run.launch import draft_run
from arcloom.run.runner import Job
from arcloom.run.runs import Play, Run
from arcloom.run.sources import Sources
from arcloom.runtime.budget import Budget, Totals
from arcloom.runtime.faults import LOGGER
from arcloom.runtime.prompts import shipped_prompts
from arcloom.settings import Settings
from arcloom.training.conversations import Json
from arcloom.training.methods import with_tools
from arcloom.training.rollout import Content, Rollout, Told

ALL_LEVELS = 1_000
# Other players may come before the planner, and a first look shouldn't wait long for them.
LOOK = {"max_actions": 50, "explorer_actions": 1}
# A trainer makes an instance for each rollout of a batch, and one cap has to hold for them all.
_SPENT = Totals()
_ALIVE: "weakref.WeakSet[Episode]" = weakref.WeakSet()


class Episode:
    """For TRL's `environment_factory`. Each of the planner's tools is a method.

    It ends once `levels` levels are won. Options are those of `play`, and `model` is for the
    graph's other roles. It leaves a run only with `keep`, and writes to the journal only with
    `journal_mode="write"`. TRL takes any public method for a tool, so `with` closes one.
    """

    def __init__(self, levels: int = 1, *, keep: bool = False, **options: Any) -> None:
        if levels < 1:
            raise UserError(f"An episode has at least one level, not {levels}.")
        self._levels, self._name = levels, options.pop("name", None)
        self._rollout: Rollout | None = None
        held, scratch = ExitStack(), Path(tempfile.mkdtemp(prefix="arcloom-episode-"))
        self._close = weakref.finalize(self, held.close)
        held.callback(shutil.rmtree, scratch, ignore_errors=True)
        self._prepare(options, scratch)
        where, mode = self._settings.journal_location, self._settings.journal_mode
        self._journal = held.enter_context(open_journal(where, mode))
        self._playing = held.enter_context(ExitStack())
        self._home, self._keeps = scratch, False
        tools = self._look_at(self._games[0].game_id).tools
        self._playing.close()
        self._rollout, self._keeps = None, keep
        self._home = self._settings.home if keep else scratch
        self.__class__ = with_tools(cast(type, type(self)), json.dumps(tools))
        _ALIVE.add(self)
        allow_open_files(len(_ALIVE))

    @classmethod
    def rows(cls, held_out: float = 0.1, **options: Any) -> tuple[list[Json], list[Json]]:
        """A row for each game, level and seed: to train on, and of the games that are set aside."""
        if not 0 <= held_out < 1:
            raise UserError(f"held_out is a share of the games, from 0 to 1, unlike {held_out}.")
        train: list[Json] = []
        aside: list[Json] = []
        with cls(**options | {"keep": False}) as episode:
            first, ids = episode._settings.seed, [game.game_id for game in episode._games]
            ranked = sorted(ids, key=lambda id_: hashlib.sha256(id_.encode()).digest())
            unseen = ranked[: min(math.ceil(held_out * len(ids)), len(ids) - 1)]
            for game in ids:
                opened = episode._look_at(game)
                system = [{"role": "system", "content": opened.system}] if opened.system else []
                prompt = [*system, {"role": "user", "content": ""}]
                (aside if game in unseen else train).extend(
                    {"prompt": prompt, "game": game, "level": level, "seed": seed}
                    for level in range(1, max(opened.win_levels, 1) + 1)
                    for seed in range(first, first + episode._settings.seeds)
                )
        return train, aside

    def reset(
        self, game: str | None = None, level: int | None = None, seed: int | None = None, **_: Any
    ) -> Content:
        """Start at that level, and return the first briefing: text, or blocks with pictures."""
        level = self._settings.level if level is None else level
        seed = self._settings.seed if seed is None else seed
        if level < 1 or seed < 0:
            raise UserError("Levels count from 1, and seeds from 0.")
        return self._start(game, level, seed, self._levels).content

    def get_reward(self) -> float:
        """The mean official score of its levels: 1 at their baselines, and 0 for one not won."""
        return self._live.reward

    @property
    def done(self) -> bool:
        return self._live.ending is not None

    @property
    def run(self) -> str | None:
        """The name of the run that is kept."""
        return self._live.run.name if self._keeps else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    @property
    def _live(self) -> Rollout:
        if self._rollout is None:
            raise UserError("Call reset() first.")
        return self._rollout

    def _call(self, tool: str, arguments: Json) -> Content:
        was_done, told = self.done, self._live.call(tool, arguments)
        if not was_done and (ending := self._live.ending) and ending.status == "failed":
            LOGGER.warning("An episode failed, and keep=True would keep it. %s", ending.reason)
        return told.content

    def _prepare(self, options: dict[str, Any], scratch: Path) -> None:
        model = options.pop("model", None) or Settings.load().model or SEAT
        asked = configured(model=model, **options)
        settings, spec = asked.settings, SetModel(model=SEAT).apply(asked.spec)
        if settings.api:
            raise UserError("An episode plays games on disk. Get them with `arcloom games pull`.")
        if lacking := [role for role in spec.roles() if not spec.model_for(role)]:
            raise UserError(f"This graph's {lacking[0]} needs a model of its own, and has none.")
        self._is_sealed = options.get("journal_mode") is None or settings.journal_mode != "write"
        # A fallback would earn the reward of a model that gave up.
        changes: dict[str, Any] = {"operation_mode": "offline", "fallback": "none"}
        where = settings.journal_location
        if self._is_sealed and "://" not in where and not Path(where).exists():
            changes["journal"] = SecretStr(str(scratch / "journal.db"))
        found = Sources.chosen_by(settings.model_copy(update=changes))
        games = found.select([])
        self._draft = draft_run(found.settings, found, games[:1], spec, asked.providers)
        self._settings, self._games = self._draft.settings, [game for game, _ in games]
        self._sources, self._prompts = found, shipped_prompts()

    def _look_at(self, game: str) -> Rollout:
        """Only play shows what prompt and tools a graph gives its planner."""
        self._start(game, 1, self._settings.seed, ALL_LEVELS, **LOOK)
        if not self._live.tools:
            raise UserError(
                f"In {LOOK['max_actions']} actions of {game}, the graph offered its planner no "
                "tools. An episode's model plays in the role `planner`."
            )
        return self._live

    def _start(self, game: str | None, level: int, seed: int, levels: int, **limits: int) -> Told:
        self._playing.close()
        settings, self._rollout = self._settings, None
        info, _ = self._sources.find(game)
        disguise = Disguise.from_seed(seed) if settings.disguise else None
        play = Play(game=info, seed=seed, level=level, disguise=disguise)
        mark = self._journal.mark([info.game_id], sealed=self._is_sealed)
        chosen = self._draft.record.settings | {"level": level, "seed": seed, "seeds": 1}
        own = {"plays": [play], "journal": mark, "settings": chosen, "created": datetime.now(UTC)}
        stem = self._name or f"episode-{play.name}-{secrets.token_hex(4)}"
        names = chain([stem], (f"{stem}-{number}" for number in count(2)))
        name = next(name for name in names if not (self._home / "runs" / name).exists())
        run = Run.create(self._home, name, self._draft.record.model_copy(update=own))
        if not self._keeps:
            self._playing.callback(shutil.rmtree, run.folder, ignore_errors=True)
        deadline = time.time() + settings.max_time if settings.max_time else None
        caps = (settings.max_tokens, settings.max_cost, deadline, settings.model_slots)
        job = Job.of(run, play, self._sources, self._prompts)
        job = replace(job, settings=settings.model_copy(update=limits))
        self._rollout = rollout = Rollout(run, job, levels, Budget(*caps, totals=_SPENT))
        self._playing.callback(rollout.stop)
        told = rollout.start(self._journal, self._draft.providers)
        if rollout.ending and rollout.ending.status == "failed":
            raise UserError(rollout.ending.reason)
        return told


def _close_all() -> None:
    LOGGER.disabled = True  # Python may refuse the thread with which LangGraph ends a turn.
    for episode in list(_ALIVE):
        episode._close()


# Before `atexit`, Python waits for the threads of a graph's parallel nodes, which wait for a call.
threading._register_atexit(_close_all)  # type: ignore[attr-defined]
