"""`arcloom graph`: see or rewire the graph of a run, a preset or a spec file."""

import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from arcloom.arena.errors import UserError
from arcloom.cli.options import GameChoice, JsonFlag
from arcloom.cli.output import note, say, say_json, say_table
from arcloom.cli.steering import WAIT_SECONDS, Wait, tell
from arcloom.control.rewiring import rewire, versions
from arcloom.models.providers import SEAT
from arcloom.rewiring.edits import edit_from, edited
from arcloom.rewiring.presets import PRESETS
from arcloom.rewiring.spec.drawing import as_mermaid, as_text
from arcloom.rewiring.spec.files import is_spec_file, read_spec, spec_text, write_spec
from arcloom.rewiring.spec.references import NO_FILE, differs
from arcloom.rewiring.spec.versions import Version
from arcloom.run.runs import find_run
from arcloom.settings import Settings

app = Typer(no_args_is_help=True)

RunFlag = Annotated[str | None, Option("--run", metavar="RUN", help="The run whose graph it is.")]
GraphFlag = Annotated[
    str | None,
    Option("--graph", metavar="PRESET_OR_FILE", help="Without --run; planner by default."),
]
NodeName = Annotated[str, Argument(metavar="NAME", help="The node's name.")]
Function = Annotated[
    str,
    Option("--node", metavar="FILE.py:function", help="Or a built-in, or a question's FILE.md."),
]
Question = Annotated[str, Option("--prompt", metavar="TEXT", help="A question for the model.")]
Acts = Annotated[bool, Option("--acts", help="The function plays actions.")]
type Fields = dict[str, Any]


@app.command()
def show(
    preset_or_file: Annotated[str | None, Argument(help="The same as --graph.")] = None,
    run: RunFlag = None,
    game: GameChoice = None,
    graph: GraphFlag = None,
    mermaid: Annotated[bool, Option("--mermaid", help="Draw it for Mermaid.")] = False,
    json: JsonFlag = False,
) -> None:
    """Draw a graph."""
    found = _graphs(run, game, preset_or_file or graph)
    if json or mermaid:
        spec = _only(found).spec
        say_json(spec.bare().model_dump()) if json else say(as_mermaid(spec))
        return
    say("\n\n".join(f"{title}\n\n{as_text(version.spec)}" for title, version in found.items()))


def _deliver(
    fields: Fields,
    *,
    run: RunFlag = None,
    game: GameChoice = None,
    graph: GraphFlag = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Without --run: write the new spec here.")
    ] = None,
    wait: Wait = WAIT_SECONDS,
    json: JsonFlag = False,
) -> None:
    """To a run; or else to a spec file, in place; or to a preset, and print the result."""
    edit = edit_from(fields)
    _check_choice(run, game, graph or out)
    if run is not None:
        tell(rewire(run, edit, game, wait=wait), "version", json=json)
        return
    graph = graph or "planner"
    from arcloom.rewiring.spec.builder import tried_out

    spec = tried_out(edited(graph, edit), with_models=False)
    if path := out or (Path(graph) if is_spec_file(graph) else None):
        write_spec(spec, path)
        note(f"Wrote {path}. Play it with --graph {path}.")
    else:
        say(spec_text(spec, Path()).rstrip())
        note("No run was changed. Give --run RUN for that, or --out FILE to keep this spec.")


def _edit_command(describe: Callable[..., Fields]) -> None:
    """Make a command of a function that describes an edit, with the flags of `_deliver` added."""
    own = inspect.signature(describe).parameters
    _, *shared = inspect.signature(_deliver).parameters.values()

    def command(**given: Any) -> None:
        _deliver(describe(**{name: given.pop(name) for name in own}), **given)

    command.__signature__ = inspect.Signature([*own.values(), *shared])  # type: ignore[attr-defined]
    app.command(describe.__name__, help=describe.__doc__)(command)


@_edit_command
def insert(
    name: NodeName,
    after: Annotated[str, Option(metavar="NODE", help="The node that it follows.")] = "",
    before: Annotated[str, Option(metavar="NODE", help="Or the one that it precedes.")] = "",
    node: Function = "",
    prompt: Question = "",
    acts: Acts = False,
) -> Fields:
    """Add a node: a function of yours, or a question for the model."""
    place = {"after": after, "before": before}
    return {"kind": "insert", "name": name, "node": node, "prompt": prompt, "acts": acts, **place}


@_edit_command
def replace(
    name: NodeName, node: Function = "", prompt: Question = "", acts: Acts = False
) -> Fields:
    """Change what a node runs."""
    return {"kind": "replace", "name": name, "node": node, "prompt": prompt, "acts": acts}


@_edit_command
def remove(name: NodeName) -> Fields:
    """Take a node out, and join its neighbours."""
    return {"kind": "remove", "name": name}


@_edit_command
def disable(name: NodeName) -> Fields:
    """Leave a node in place, doing nothing."""
    return {"kind": "disable", "name": name}


@_edit_command
def enable(name: NodeName) -> Fields:
    """Let a disabled node run again, from its file as it is now."""
    return {"kind": "enable", "name": name}


@_edit_command
def edge(
    source: Annotated[str, Argument(help="A node, or start.")],
    target: Annotated[str, Argument(help="A node, or end. With none, the edge goes.")] = "",
    when: Annotated[
        str, Option(metavar="CONDITION", help="Such as acted, or FILE.py:function.")
    ] = "",
) -> Fields:
    """Add, redirect or drop an edge."""
    return {"kind": "edge", "source": source, "target": target, "when": when}


@_edit_command
def prompt(
    name: Annotated[str, Argument(help="A template in prompts/, such as planner or tools/act.")],
    text: Annotated[str, Argument(help="The new text, or its FILE.md.")] = "",
    file: Annotated[str, Option(metavar="FILE.md", help="Or a file that holds it.")] = "",
    reset: Annotated[bool, Option("--reset", help="Use the shipped text again.")] = False,
) -> Fields:
    """Replace one of the prompts."""
    if bool(text.strip() or file) == reset:
        raise UserError("Give the prompt's new text, or --file FILE.md, or --reset.")
    if not file and text.strip().lower().endswith((".md", ".txt")) and os.access(text, os.F_OK):
        text, file = "", text.strip()
    return {"kind": "prompt", "name": name, "text": text, "file": file}


@_edit_command
def preset(name: Annotated[str, Argument(metavar="PRESET_OR_FILE")]) -> Fields:
    """Switch to a preset, or to the graph in FILE.py:NAME or a spec file."""
    if name.strip().lower() in PRESETS:
        return {"kind": "preset", "name": name}
    return {"kind": "graph", "spec": read_spec(name)}


@_edit_command
def model(
    name: Annotated[str, Argument(metavar="PROVIDER:NAME", help="Or seat.")] = "",
    role: Annotated[
        str, Option("--role", metavar="ROLE", help="Such as supervisor, or a prompt node's name.")
    ] = "planner",
    reset: Annotated[
        bool, Option("--reset", help="Give up the seat, or give a role the planner's model.")
    ] = False,
) -> Fields:
    """Switch the model of the planner, or of another role."""
    if bool(name.strip()) == reset:
        raise UserError("Name the model as PROVIDER:NAME or seat, or give --reset.")
    return {"kind": "model", "model": name, "role": role}


@app.command()
def undo(
    run: Annotated[str, Option("--run", metavar="RUN", help="The run whose graph it is.")],
    to: Annotated[int | None, Option(metavar="VERSION", help="Go back to this version.")] = None,
    game: GameChoice = None,
    wait: Wait = WAIT_SECONDS,
    json: JsonFlag = False,
) -> None:
    """Take back the last change to a run's graph."""
    _deliver({"kind": "undo", "to": to}, run=run, game=game, wait=wait, json=json)


@app.command()
def save(
    file: Annotated[Path, Argument(help="Where to write the spec.")],
    run: RunFlag = None,
    game: GameChoice = None,
    graph: GraphFlag = None,
) -> None:
    """Write a graph as a spec for --graph."""
    version = _only(_graphs(run, game, graph))
    # These name nothing that a later run could reach.
    models = {
        r: m for r, m in version.spec.models.items() if m != SEAT and not m.startswith("python:")
    }
    write_spec(version.spec.but(models=models), file)
    if given := [name for name in version.spec.references() if name.startswith(NO_FILE)]:
        note(f"{given[0]} was handed over in Python. In the file, name it as FILE.py:NAME.")
    for path, text in version.sources.items():
        if differs(path, text):
            note(f"{path} has changed since the run read it.")
    needs_model = "planner" in version.spec.roles() and "planner" not in models
    note(f"Wrote {file}. Play it with --graph {file}{' --model PROVIDER:NAME' * needs_model}.")


@app.command()
def history(run: RunFlag = None, game: GameChoice = None, json: JsonFlag = False) -> None:
    """List the versions of a run's graph; the latest run's by default."""
    found = find_run(Settings.load().home, run)
    header = ("game", "version", "step", "by", "reason")
    rows = [
        (play.name, version.number, version.step, version.by, version.reason)
        for play in found.plays(game)
        for version in versions(found, play)
    ]
    if json:
        say_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        say_table(header, rows)


def _check_choice(run: str | None, game: str | None, file: object) -> None:
    if run and file:
        raise UserError("Work either on a run, with --run, or on a preset or a file.")
    if game and not run:
        raise UserError("--game picks one game of a run, so give --run too.")


def _graphs(run: str | None, game: str | None, graph: str | None) -> dict[str, Version]:
    """By title. The games of a run that have the same graph share one."""
    _check_choice(run, game, graph)
    if run is None:
        spec = read_spec(graph or "planner")
        return {spec.name: Version(spec, {})}
    found = find_run(Settings.load().home, run)
    newest = {play.name: versions(found, play)[-1] for play in found.plays(game)}
    return {
        ", ".join(f"{n} (version {v.number})" for n, v in newest.items() if v == version): version
        for version in newest.values()
    }


def _only(graphs: dict[str, Version]) -> Version:
    first, *others = graphs.values()
    if others:
        raise UserError("The run's games have different graphs. Choose one with --game.")
    return first
