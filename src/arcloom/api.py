"""The Python API. Other keywords are settings, named as in `.env.example` without the prefix."""

import logging
from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING, Any, Self

from langchain_core.callbacks import BaseCallbackHandler

from arcloom.configuring import configured, named_models, share_tracing_settings
from arcloom.results import RunResult, result_of
from arcloom.rewiring.spec.references import give_again
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.run.driver import Ready, drive
from arcloom.run.launch import Draft, draft_run
from arcloom.run.resuming import reopen
from arcloom.run.runs import Run, find_run
from arcloom.run.scorecard import open_card_notice
from arcloom.run.sources import Sources
from arcloom.runtime.budget import USUAL_CAP
from arcloom.settings import Settings
from arcloom.turns.observers import Observers, observed_by
from arcloom.turns.streaming import streamed

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

type Callbacks = Sequence[BaseCallbackHandler]


def play(game: str | None = None, *, callbacks: Callbacks = (), **options: Any) -> RunResult:
    """Play one game to its end; a bundled one if none is named. `configured` has the options."""
    return prepare(game, **options).played(Observers(callbacks))


def swarm(games: Sequence[str] = (), *, callbacks: Callbacks = (), **options: Any) -> RunResult:
    """Play the games whose ids begin with any of `games`, or all on offer, as one run."""
    prefixes = [games] if isinstance(games, str) else list(games)
    return prepare(prefixes, **options).played(Observers(callbacks))


def resume(run: str | None = None, *, callbacks: Callbacks = (), **options: Any) -> RunResult:
    """Go on with a run, by default the latest. See `prepare_resume` for the options."""
    return prepare_resume(run, **options).played(Observers(callbacks))


def stream(
    game: str | None = None,
    *,
    stream_mode: str | Sequence[str] = "updates",
    subgraphs: bool = False,
    callbacks: Callbacks = (),
    **options: Any,
) -> Generator[Any, None, RunResult]:
    """As `play`, yielding what LangGraph streams in each turn. Closing it stops the game."""
    prepared, how = prepare(game, **options), {"stream_mode": stream_mode, "subgraphs": subgraphs}
    return streamed(lambda listener: prepared.played(Observers(callbacks, listener, how)))


class Prepared(Ready):
    @classmethod
    def of(cls, draft: Draft, name: str | None = None) -> Self:
        """Puts it on disk."""
        name = (name or draft.name).strip()
        run = Run.create(draft.settings.home, name, draft.record, draft.fill)
        return cls(run, draft.settings, draft.providers, draft.priced)

    def drive(self) -> RunResult:
        drive([self])
        return result_of(self.run)

    def played(self, observers: Observers) -> RunResult:
        drive_for_a_program([self], observers)
        return result_of(self.run)


def drive_for_a_program(runs: Sequence[Ready], observers: Observers) -> None:
    """It is observed, and told of what it would not otherwise see."""
    logger = logging.getLogger("arcloom")
    if notice := cap_notice(runs, "max_cost"):
        logger.warning(notice)
    with observed_by(observers):
        drive(runs)
    for notice in filter(None, (open_card_notice(ready.run) for ready in runs)):
        logger.warning(notice)


def cap_notice(runs: Sequence[Ready], option: str = "--max-cost") -> str:
    """Empty unless the cap that nobody gave may stop these runs."""
    if runs[0].settings.max_cost is not None or not any(ready.priced for ready in runs):
        return ""
    return f"It stops at ${USUAL_CAP:g}, and can be resumed. Give another {option}, or none."


def prepare(games: str | list[str] | None, *, name: str | None = None, **options: Any) -> Prepared:
    return Prepared.of(drafted(games, **options), name)


def drafted(games: str | list[str] | None, **options: Any) -> Draft:
    """`games` is one game's name, or a list of prefixes."""
    asked = configured(**options)
    sources = Sources.chosen_by(asked.settings)
    chosen = sources.select(games) if isinstance(games, list) else [sources.find(games)]
    return draft_run(asked.settings, sources, chosen, asked.spec, asked.providers)


def prepare_resume(
    run: str | None, *, model: "BaseChatModel | None" = None, new_card: bool = False, **changes: Any
) -> Prepared:
    """The objects that the run was given in Python are given again here, under the same keywords.

    Other `changes` are keys, or settings that may change, such as `max_cost`. With `new_card`,
    remote games are first replayed onto a new scorecard.
    """
    objects = [it for key in ("tools", "nodes", "vetoes") for it in changes.pop(key, ())]
    for key in ("graph", "player", "perceiver"):
        if not isinstance(changes.get(key), str | None):
            objects.append(changes.pop(key))
    if objects:
        found = find_run(Settings.load(home=changes.get("home")).home, run)
        give_again(GraphSpec(**found.record.graph), objects)
    share_tracing_settings()
    _, by_name = named_models(changes.get("role_models") or {})
    if by_name:
        del changes["role_models"]
    return Prepared(**vars(reopen(run, changes, model, by_name, new_card=new_card)))
