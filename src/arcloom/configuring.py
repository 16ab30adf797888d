"""Turns the options of `play` into settings, a spec and the models behind it."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arcloom.arena.errors import UserError
from arcloom.models.providers import Providers
from arcloom.rewiring.spec.files import Graph, player_spec, spec_of
from arcloom.rewiring.spec.references import reference_to
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.run.launch import providers_for, spec_for
from arcloom.settings import Settings, env_file_values

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_TRACING = ("LANGSMITH_", "LANGCHAIN_", "OTEL_")


@dataclass(frozen=True)
class Configured:
    settings: Settings
    spec: GraphSpec
    providers: Providers


def configured(
    *,
    model: "str | BaseChatModel | None" = None,
    graph: Graph | None = None,
    player: str | Callable[..., Any] | None = None,
    perceiver: str | Callable[..., Any] | None = None,
    tools: Sequence[Any] = (),
    vetoes: Sequence[str | Callable[..., Any]] = (),
    prompts: Mapping[str, str] | None = None,
    prompt_files: Mapping[str, str | os.PathLike[str]] | None = None,
    role_models: "Mapping[str, str | BaseChatModel] | None" = None,
    **given: Any,
) -> Configured:
    """Each of the user's parts is the object itself, or `FILE.py:NAME`. See docs/reference.md."""
    if graph is not None and player is not None:
        raise UserError("Give a graph or a player, not both. In a graph, use nodes.player.")
    model_name = model if isinstance(model, str | None) else f"python:{type(model).__name__}"
    named = {"graph": graph, "player": player, "perceiver": perceiver}
    paths = {key: os.fspath(it) for key, it in named.items() if isinstance(it, str | os.PathLike)}
    roles, objects = named_models(role_models or {})
    settings = Settings.load(model=model_name, role_models=roles or None, **paths, **given)
    share_tracing_settings()
    providers = providers_for(settings)
    providers.models.update(objects)
    if model_name and not isinstance(model, str | None):
        providers.models[model_name] = model
    chosen = player_spec(_named(player)) if player else None
    spec = spec_for(settings, chosen if graph is None else spec_of(graph))
    texts = dict(prompts or {})
    files = {key: str(Path(it).expanduser().resolve()) for key, it in (prompt_files or {}).items()}
    spec = spec.but(
        tools=tuple(dict.fromkeys([*spec.tools, *map(_named, tools)])),
        vetoes=tuple(dict.fromkeys([*spec.vetoes, *map(_named, vetoes)])),
        perceiver=_named(perceiver) if perceiver else spec.perceiver,
        prompts={key: it for key, it in (spec.prompts | texts).items() if key not in files},
        prompt_files={key: it for key, it in spec.prompt_files.items() if key not in texts} | files,
    )
    return Configured(settings, spec, providers)


def named_models(
    by_role: "Mapping[str, str | BaseChatModel]",
) -> "tuple[dict[str, str], dict[str, BaseChatModel]]":
    """A name for each role's model, and those that are objects by these names."""
    names = {
        role: model if isinstance(model, str) else f"python:{type(model).__name__} for {role}"
        for role, model in by_role.items()
    }
    return names, {names[role]: it for role, it in by_role.items() if not isinstance(it, str)}


def share_tracing_settings() -> None:
    """LangSmith and OpenTelemetry read the environment alone, and LangSmith reads it once."""
    found = {name: value for name, value in env_file_values().items() if name.startswith(_TRACING)}
    if missing := found.keys() - os.environ.keys():
        from langsmith import utils

        os.environ.update({name: found[name] for name in missing})
        utils.get_env_var.cache_clear()  # type: ignore[attr-defined]
        utils.get_tracer_project.cache_clear()


def _named(given: object) -> str:
    return given if isinstance(given, str) else reference_to(given)
