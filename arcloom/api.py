"""The Python API. Other keywords are settings, named as in `.env.example` without the prefix."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from agents.chat.providers import Providers
from arcloom.driver import drive
from arcloom.launch import new_run, providers_for, spec_for
from arcloom.results import RunResult
from arcloom.runs import Run
from arcloom.settings import Settings
from arcloom.sources import Sources
from graph.loading import reference_to
from graph.spec import GraphSpec

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


def play(game: str | None = None, **options: Any) -> RunResult:
    """Play one game to its end; a bundled one if none is named. See `prepare` for the options."""
    return prepare(game, **options).drive()


def swarm(games: Sequence[str] = (), **options: Any) -> RunResult:
    """Play the games whose ids begin with any of `games`, or all on offer, as one run."""
    return prepare([games] if isinstance(games, str) else list(games), **options).drive()


@dataclass(frozen=True)
class Prepared:
    """A run that is on disk and ready to be played."""

    run: Run
    settings: Settings
    providers: Providers

    def drive(self) -> RunResult:
        return drive(self.run, self.settings, self.providers)


def prepare(
    games: str | list[str] | None,
    *,
    model: "str | BaseChatModel | None" = None,
    graph: str | PathLike[str] | GraphSpec | None = None,
    tools: Sequence[Callable[..., Any]] = (),
    prompts: Mapping[str, str] | None = None,
    name: str | None = None,
    **given: Any,
) -> Prepared:
    """`games` is one game's name, or a list of prefixes.

    `model` is `PROVIDER:NAME` or a LangChain chat model, and `graph` a preset, a file or a spec.
    `tools` are added to the planner's, and `prompts` replace templates by name.
    """
    model_name = model if isinstance(model, str | None) else f"python:{type(model).__name__}"
    graph_name = None if isinstance(graph, GraphSpec | None) else fspath(graph)
    settings = Settings.load(model=model_name, graph=graph_name, **given)
    providers = providers_for(settings)
    if model_name and not isinstance(model, str | None):
        providers.models[model_name] = model
    spec = spec_for(settings, graph if isinstance(graph, GraphSpec) else None)
    additions = {
        "tools": (*spec.tools, *map(reference_to, tools)),
        "prompts": spec.prompts | dict(prompts or {}),
    }
    sources = Sources.chosen_by(settings)
    chosen = sources.select(games) if isinstance(games, list) else [sources.find(games)]
    run = new_run(settings, sources, chosen, spec.model_copy(update=additions), providers, name)
    return Prepared(run, settings, providers)
