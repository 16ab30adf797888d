"""A fork changes what it is told to, and takes all else from its source as it was at that step."""

from dataclasses import replace
from typing import Any

from arcloom.arena.errors import UserError
from arcloom.configuring import Configured, configured
from arcloom.log.events import Queued
from arcloom.log.game_log import GameLog
from arcloom.rewiring.spec.derivation import reloaded
from arcloom.rewiring.spec.references import differs, give_again
from arcloom.rewiring.spec.schema import PLANNER, GraphSpec
from arcloom.rewiring.spec.versions import FALLBACK, Version, read_versions
from arcloom.run.checks import PYTHON_MODEL, given_in_python
from arcloom.run.resuming import recorded_settings
from arcloom.run.runs import Play, Run
from arcloom.settings import Settings

# A fork is one game on disk, whatever its source was.
ON_DISK: dict[str, Any] = {
    "api": None,
    "competition": False,
    "keep_card": False,
}
# The graph in force has these by now, and an empty name keeps the environment's out.
IN_THE_GRAPH: dict[str, Any] = {"model": "", "role_models": {}}
NOT_INHERITED = ("graph", "player", "perceiver", "hints_file", "seeds", "pace", "games_dir")


def graph_in_force(branch: GameLog) -> Version | None:
    """As on a resume, a model that the explorer stood in for is tried again."""
    versions = [version for version in read_versions(branch) if version.by != FALLBACK]
    return versions[-1] if versions else None


def inherit(
    source: Run, play: Play, graph: Version | None, today: Settings, options: dict[str, Any]
) -> Configured:
    """`options` are those of `play`, and `nodes`. The user's files are read as they are now."""
    before = recorded_settings(source, today)
    if fixed := [name for name in ("api", "competition", "keep_card") if options.get(name)]:
        raise UserError(f"A fork is played on disk, so drop --{fixed[0].replace('_', '-')}.")
    if options.get("disguise", before.disguise) != before.disguise:
        raise UserError("A fork keeps its source's --disguise, since it shares those steps.")
    kept = {name: getattr(before, name) for name in source.record.settings if _is_inherited(name)}
    kept |= before.model_dump(include={"max_cost"})
    kept |= IN_THE_GRAPH | {"seed": play.seed, "seeds": 1, "level": play.level}
    if today.openai_base_url:  # A server of one's own may have moved.
        kept["openai_base_url"] = today.openai_base_url
    if "model" in options:  # The source's prices were another model's.
        kept = {name: value for name, value in kept.items() if not name.startswith("price_")}
    given = {name: value for name, value in options.items() if name != "nodes"}
    # With no --graph, a model is what turns the explorer's run into the planner's.
    by_default = graph and graph.number == 1 and graph.spec.name == "explorer" and not before.graph
    replaced = {"graph", "player"} & given.keys() or (by_default and "model" in given)
    if graph is None:
        kept |= {"model": None}
    elif not replaced:
        give_again(graph.spec, options.get("nodes", ()))
        given["graph"] = _as_on_disk(graph)
    asked = configured(**kept | given)
    spec = asked.spec
    if graph:
        spec = spec.but(
            models=graph.spec.models | spec.models, perceiver=spec.perceiver or graph.spec.perceiver
        )
    _check_given(source, play, spec, asked)
    shown = {name: getattr(before, name) for name in ("graph", "player") if not replaced}
    shown |= {"model": asked.settings.model or spec.models.get(PLANNER)}
    shown |= {"hints_file": None} if "hints_file" not in options else {}
    return replace(asked, settings=asked.settings.model_copy(update=shown | ON_DISK), spec=spec)


def _is_inherited(setting: str) -> bool:
    return setting in Settings.model_fields and setting not in (*NOT_INHERITED, *ON_DISK)


def _as_on_disk(graph: Version) -> GraphSpec:
    paths = [path for path, text in graph.sources.items() if differs(path, text)]
    return reloaded(graph, *paths).spec


def _check_given(source: Run, play: Play, spec: GraphSpec, asked: Configured) -> None:
    """No record can hold an object, and loading a function from its script would run the script."""
    call = f'arcloom.fork("{source.name}", step=...'
    for model in spec.models.values():
        if model.startswith(PYTHON_MODEL) and model not in asked.providers.models:
            raise UserError(
                f"{source.name} was played with a {model.removeprefix(PYTHON_MODEL)} made in "
                f"Python. Give another --model. Or fork it from there: {call}, model=...)"
            )
    with source.reading(play) as log:
        given = {name for queued in log.events(Queued) for name in queued.event.given}
    if missing := given.intersection(spec.references()).difference(given_in_python(spec)):
        raise UserError(
            f"{source.name} was given {min(missing)} in Python. "
            f"Fork it from there: {call}, graph=..., tools=[...])"
        )
