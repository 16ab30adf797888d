"""Checks what was asked for, and drafts the record of a new run."""

import secrets
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from arcloom.arena.disguise import Disguise
from arcloom.arena.errors import UserError
from arcloom.arena.types import GameInfo
from arcloom.journal.stores import open_journal
from arcloom.log.branching.origin import Origin
from arcloom.models.providers import SEAT, Providers
from arcloom.rewiring.spec.builder import tried_out
from arcloom.rewiring.spec.files import player_spec, read_spec
from arcloom.rewiring.spec.references import read_text
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.run.checks import check_level, check_models, check_placement
from arcloom.run.inputs import file_hashes, prompt_hashes
from arcloom.run.runs import Fill, Play, RunRecord
from arcloom.run.sources import Sources
from arcloom.settings import Settings, reveal

MAX_HINTS = 20_000
# More than a game can play in a competition's hours, so that time alone limits it.
TIMED_ACTIONS = 10_000_000


@dataclass(frozen=True)
class Draft:
    """A run that has passed every check, and isn't on disk yet."""

    record: RunRecord
    settings: Settings
    providers: Providers
    priced: bool
    name: str
    """For want of a better."""
    fill: Fill | None = None


def draft_run(
    settings: Settings,
    sources: Sources,
    games: Sequence[tuple[GameInfo, bool]],
    spec: GraphSpec,
    providers: Providers,
    origin: Origin | None = None,
) -> Draft:
    """`games` pairs each game with whether it is remote."""
    settings = _completed(settings, any(remote for _, remote in games))
    priced = check_models(settings, spec, providers)
    spec = tried_out(spec)
    check_placement(spec, settings)
    check_level(settings.level, games, sources)
    with open_journal(settings.journal_location, settings.journal_mode) as journal:
        found = journal.mark(game.game_id for game, _ in games)
    seeds = range(settings.seed, settings.seed + settings.seeds)

    def disguise(seed: int) -> Disguise | None:
        chosen = origin.disguise_seed if origin else seed
        return Disguise.from_seed(chosen) if settings.disguise else None

    plays = [
        Play(
            game=game,
            seed=seed,
            remote=remote,
            level=settings.level,
            disguise=disguise(seed),
            origin=origin,
            by_id=sum(other.name.lower() == game.name.lower() for other, _ in games) > 1,
        )
        for game, remote in games
        for seed in seeds
    ]
    record = RunRecord(
        code_version=code_version(),
        settings=settings.model_dump(mode="json"),
        graph=spec.model_dump(mode="json"),
        prompt_hashes=prompt_hashes(spec),
        files=file_hashes(spec),
        journal=found,
        plays=plays,
        game_folders=sources.folders,
        api=sources.url if any(play.remote for play in plays) else None,
    )
    subject = plays[0].name.rpartition("-")[0] if len(games) == 1 else "swarm"
    return Draft(record, settings, providers, priced, default_name(subject))


def default_name(subject: str) -> str:
    return f"{subject}-{datetime.now():%m%d-%H%M}-{secrets.token_hex(2)}"


def spec_for(settings: Settings, given: GraphSpec | None = None) -> GraphSpec:
    """The graph to play with. Models named in the settings beat those in a spec."""
    if given is None and settings.player and not settings.graph:
        given = player_spec(settings.player)
    spec = given or read_spec(settings.graph or ("planner" if settings.model else "explorer"))
    planner = {"planner": settings.model} if settings.model else {}
    if settings.graph and not planner and spec.models.get("planner") == SEAT:
        raise UserError(
            f"{settings.graph} was saved from the seat. Give --model PROVIDER:NAME, "
            "or play it yourself with `arcloom seat start --graph`."
        )
    models = spec.models | settings.role_models | planner
    return spec.but(models=models, perceiver=settings.perceiver or spec.perceiver)


def providers_for(settings: Settings) -> Providers:
    return Providers(
        openai_key=reveal(settings.openai_api_key),
        openai_url=settings.openai_base_url,
        openai_api=settings.openai_api,
        effort=settings.effort,
        options=settings,
        arguments=settings.model_arguments,
    )


def _completed(settings: Settings, remote: bool) -> Settings:
    """With what follows from other settings filled in."""
    changes: dict[str, object] = {}
    if settings.competition or (remote and settings.operation_mode == "competition"):
        if settings.seeds > 1:
            raise UserError("A competition allows one start of each game, so drop --seeds.")
        changes["competition"] = True
        if "fallback" not in settings.model_fields_set:
            changes["fallback"] = "explorer"
        if settings.max_time and "max_actions" not in settings.model_fields_set:
            changes["max_actions"] = TIMED_ACTIONS
    if settings.hints_file:
        changes["hints"] = read_text(str(settings.hints_file), MAX_HINTS, "the hints").strip()
    return settings.model_copy(update=changes)


def code_version() -> str:
    """The package's version, and in a checkout its commit."""
    checkout = Path(__file__).parents[3]
    if not (checkout / ".git").exists():
        return version("arcloom")
    command = "git describe --always --dirty"
    found = subprocess.run(command, shell=True, cwd=checkout, capture_output=True, text=True)
    return f"{version('arcloom')}+{found.stdout.strip()}".rstrip("+")
