"""Every check in turn. None of them starts a run, or opens a scorecard."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from arcloom.arena.catalogue import find_game
from arcloom.arena.errors import ArenaError, UserError
from arcloom.arena.types import RESET
from arcloom.configuring import Configured
from arcloom.doctor.finding import Finding
from arcloom.doctor.model import examine
from arcloom.journal.stores import open_journal
from arcloom.models.providers import SEAT
from arcloom.run.runner import Job, taken_up
from arcloom.run.runs import Play
from arcloom.run.sources import FIRST_GAME, Sources
from arcloom.runtime.budget import Budget
from arcloom.settings import Settings
from arcloom.worlds.sandbox.selfcheck import ADVICE, find_leak


def findings(given: Configured, game: str | None = None) -> Iterator[Finding]:
    names = [name for name in dict.fromkeys(given.spec.models.values()) if name != SEAT]
    if "planner" in given.spec.roles() and "planner" not in given.spec.models:
        yield Finding(
            "model", "failed", f"{given.spec.name} needs one: give --model PROVIDER:NAME."
        )
    elif not names:
        yield Finding("model", "ok", "None is named, so none is tried. --model names one.")
    for name in names:
        yield from _model(given, name)
    yield _games(given.settings, game)
    yield _sandbox(given.settings)


def _model(given: Configured, name: str) -> Iterator[Finding]:
    """Asked from within a bundled game, so that each request goes the way that a run's would."""
    settings = given.settings.model_copy(update={"disguise": False})
    sources = Sources(settings, [], None)
    play = Play(game=find_game(sources.bundled, FIRST_GAME), seed=settings.seed, remote=False)
    budget = Budget(settings.max_tokens, settings.max_cost)
    with TemporaryDirectory() as folder, open_journal(f"{folder}/journal.db") as journal:
        source = sources.local.folder_of(play.game)
        job = Job("doctor", play, Path(folder), given.spec, settings, source)
        with taken_up(job, budget, journal, given.providers, None) as context:
            context.models = {"planner": name}
            yield from examine(context, is_lean=given.spec.prompt_set == "lean")


def _games(settings: Settings, name: str | None) -> Finding:
    try:
        sources = Sources.chosen_by(settings)
        offered = [sources.find(name)] if name else sources.select(())
        local = [game for game, remote in offered if not remote]
        if local:
            sources.local.session(local[0]).send(RESET)
    except (UserError, ArenaError) as error:
        return Finding("games", "failed", settings.redact(str(error)))
    if not name and not sources.on_disk and not sources.url:
        advice = "For others, set ARC_API_KEY or give --games-dir."
        return Finding("games", "ok", f"The {len(local)} bundled games are on offer. {advice}")
    places = [f"{len(local)} on disk, of which {local[0].game_id} was opened"] if local else []
    places += [f"{remote} at {sources.url}"] if (remote := len(offered) - len(local)) else []
    return Finding("games", "ok", f"{'; '.join(places)}.")


def _sandbox(settings: Settings) -> Finding:
    if settings.sandbox == "off":
        return Finding("sandbox", "ok", "It is off, so the model gets no Python.")
    if settings.sandbox == "unsafe":
        return Finding("sandbox", "warning", "The model's code runs as you. See --sandbox on.")
    if leak := find_leak(settings.sandbox):
        return Finding("sandbox", "warning", f"Python will be off: {leak}. {ADVICE}")
    network = "and no network" if settings.sandbox == "on" else "but the network is open to it"
    return Finding("sandbox", "ok", f"Code inside it reached no other file, {network}.")
