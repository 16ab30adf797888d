"""What must hold before a run is started or resumed."""

import sys
from collections.abc import Sequence
from contextlib import suppress

from arcloom.arena.errors import UserError
from arcloom.arena.types import RESET, GameInfo
from arcloom.models.prices import Tokens, check_price, cost_of
from arcloom.models.providers import SEAT, Providers
from arcloom.rewiring.spec.references import GIVEN
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.run.sources import Sources
from arcloom.settings import Settings

PYTHON_MODEL = "python:"
# A game's log is open three times, with its WAL; then come its sockets and its kernel's pipes.
FILES_A_GAME = 20
FILES_BESIDES = 256


def check_models(settings: Settings, spec: GraphSpec, providers: Providers) -> bool:
    """Returns whether any has a price."""
    if "planner" in spec.roles() and "planner" not in spec.models:
        raise UserError(f"The {spec.name} graph needs a model: give --model PROVIDER:NAME.")
    priced = False
    for model in set(spec.models.values()) - {SEAT}:
        if model.startswith(PYTHON_MODEL) and model not in providers.models:
            raise UserError(
                f"The graph names {model}, which was made in Python. Give --model PROVIDER:NAME."
            )
        chat = providers.connect(model)
        check_price(model, chat, settings, settings.max_cost or settings.max_game_cost)
        priced |= bool(cost_of(model, chat, settings, Tokens(1, 1)))
    return priced


def check_level(level: int, games: Sequence[tuple[GameInfo, bool]], sources: Sources) -> None:
    for game, remote in games if level > 1 else ():
        if remote:
            raise UserError(
                f"{game.game_id} is played over the API, which starts only at level 1. "
                "Drop --level, or play it on disk: see `arcloom games pull`."
            )
        sources.local.session(game, level=level).send(RESET)


def given_in_python(spec: GraphSpec) -> tuple[str, ...]:
    """The graph's functions and models that exist in this process alone."""
    models = {model for model in spec.models.values() if model.startswith(PYTHON_MODEL)}
    return (*(reference for reference in spec.references() if reference in GIVEN), *models)


def check_placement(spec: GraphSpec, settings: Settings) -> None:
    if not settings.ray:
        return
    if given := given_in_python(spec):
        raise UserError(f"Ray's workers can't be given {given[0]}. Name it in a graph file.")
    try:
        import ray  # noqa: F401
    except ImportError:
        raise UserError("--ray needs Ray: run `uv sync --extra ray`.") from None


def allow_open_files(games: int) -> None:
    """The usual limits, 256 on macOS and 1,024 on Linux, are too low for a large swarm."""
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = FILES_BESIDES + FILES_A_GAME * games
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if 0 <= soft < wanted:
        with suppress(ValueError):  # macOS has a ceiling below the hard limit that it reports.
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
