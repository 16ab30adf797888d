"""Checks that a run can go on as asked, and gathers what its record can't hold."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from arcloom.arena.errors import UserError
from arcloom.models.providers import Providers
from arcloom.redaction import with_private_part
from arcloom.rewiring.spec.loading import refuse_nesting
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.run.checks import PYTHON_MODEL, check_models, check_placement, given_in_python
from arcloom.run.driver import Ready
from arcloom.run.endings import explaining_full_disk
from arcloom.run.launch import providers_for
from arcloom.run.progress import Progress
from arcloom.run.runs import Run, find_run
from arcloom.run.scorecard import Scorecard
from arcloom.run.sources import Sources
from arcloom.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

# These say what the run is, or were read once at its start.
FIXED = frozenset(
    {"seed", "seeds", "disguise", "graph", "role_models", "fresh", "competition", "api", "tags"}
    | {"hints_file", "player", "perceiver", "level"}
)

CAPS = ("max_cost", "max_tokens", "max_game_tokens", "max_game_output_tokens", "max_game_cost")


def reopen(
    name: str | None,
    changes: Mapping[str, Any],
    model: "BaseChatModel | None",
    role_models: "Mapping[str, BaseChatModel]",
    *,
    new_card: bool,
) -> Ready:
    """`role_models` are by the names that the run's graph has for them."""
    refuse_nesting()
    changes = {setting: value for setting, value in changes.items() if value is not None}
    if fixed := FIXED & changes.keys():
        raise UserError(f"A run keeps its {min(fixed)}. Start another run to change that.")
    today = Settings.load(**changes)
    run = find_run(today.home, name)
    run.refuse_if_served()
    if run.is_live():
        raise UserError(f"Another process is playing the run {run.name}.")
    settings = recorded_settings(run, today).model_copy(
        update={setting: getattr(today, setting) for setting in changes}
    )
    if settings.openai_base_url and today.openai_base_url:  # A server of one's own may have moved.
        settings.openai_base_url = today.openai_base_url
    if "games_dir" in changes:
        run.record.game_folders = Sources.chosen_by(today).folders
    if new_card:
        _check_new_card(run, settings)
    with explaining_full_disk(run):
        progress = Progress.of(run)
    spec, providers = GraphSpec(**run.record.graph), providers_for(settings)
    providers.models.update(role_models)
    priced = False
    if any(progress.goes_on(play, settings) for play in run.record.plays):
        _take_given(run, spec, progress, model, providers)
        priced = check_models(settings, spec, providers)
        check_placement(spec, settings)
    elif progress.damaged:
        raise next(iter(progress.damaged.values()))
    return Ready(run, settings, providers, priced, new_card)


def recorded_settings(run: Run, today: Settings) -> Settings:
    """The run's settings, with `today`'s home and keys, and its caps on spending where lower."""
    recorded = {n: value for n, value in run.record.settings.items() if n in Settings.model_fields}
    parsed = Settings.load(**recorded)
    # To `load`, None means "not given", and the environment would then fill it in.
    kept = {n: None if value is None else getattr(parsed, n) for n, value in recorded.items()}
    if "model_arguments" in recorded:
        arguments = recorded["model_arguments"]
        kept["model_arguments"] = with_private_part(arguments, today.model_arguments)
    for name in CAPS:
        if getattr(today, name) is not None and kept.get(name) is None:
            kept[name] = getattr(today, name)
        elif cap := getattr(today, name):
            kept[name] = min(cap, kept[name] or cap)
    return today.model_copy(update=kept)


def close_card(name: str | None) -> Run:
    today = Settings.load()
    run = find_run(today.home, name)
    with run.driving():
        run = Run.open(run.folder)
        if run.record.card is None:
            raise UserError(f"The run {run.name} has no open scorecard.")
        settings = recorded_settings(run, today)
        Scorecard(run, settings, Sources(settings, [], run.record.api).remote).close()
    return run


def _check_new_card(run: Run, settings: Settings) -> None:
    if run.record.api is None:
        raise UserError(f"The games of {run.name} are local and have no card, so drop --new-card.")
    if settings.competition:
        raise UserError("Competition mode allows one scorecard, so drop --new-card.")


def _take_given(
    run: Run,
    spec: GraphSpec,
    progress: Progress,
    model: "BaseChatModel | None",
    providers: Providers,
) -> None:
    """No record can hold an object, and loading a function from its script would run the script."""
    objects = [name for name in spec.models.values() if name.startswith(PYTHON_MODEL)]
    planners = [name for name in objects if " for " not in name]
    if model is not None:
        if isinstance(model, str) or not planners:
            raise UserError(
                "A run keeps its model. To change it, edit its graph: see `arcloom graph`."
            )
        providers.models.update(dict.fromkeys(planners, model))
    if lacking := next((name for name in objects if name not in providers.models), None):
        keyword = "model" if lacking in planners else "role_models"
        raise UserError(
            f"{run.name} was played with a {lacking.removeprefix(PYTHON_MODEL)} made in Python. "
            f'Go on from there: arcloom.resume("{run.name}", {keyword}=...)'
        )
    if missing := progress.given - set(given_in_python(spec)):
        raise UserError(
            f"{run.name} was given {min(missing)} in Python. "
            f'Go on from there: arcloom.resume("{run.name}", graph=..., tools=[...], nodes=[...])'
        )
