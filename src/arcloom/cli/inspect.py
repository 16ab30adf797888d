"""arcloom inspect"""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arcloom.arena.errors import UserError
from arcloom.cli.options import GameChoice, JsonFlag
from arcloom.cli.output import note, say, say_json, say_table
from arcloom.files import drafting
from arcloom.records.story import (
    as_json,
    load_perceiver,
    open_story,
    parse_span,
    save_pictures,
    told,
)
from arcloom.vision.perceiver import PerceiverFactory
from arcloom.vision.percept import Percept
from arcloom.vision.pictures.boards import write_gif
from arcloom.vision.pictures.palette import HIGH_CONTRAST, PALETTE, Palette


def inspect(
    source: Annotated[
        str | None,
        Argument(metavar="[RUN_OR_FILE]", help="A run or a recording; the latest run by default."),
    ] = None,
    game: GameChoice = None,
    steps: Annotated[
        str | None, Option(metavar="A:B", help="Only these steps, B left out; or one step.")
    ] = None,
    details: Annotated[
        bool, Option("--details", help="Also each step's objects and its animation.")
    ] = False,
    pictures: Annotated[
        Path | None, Option(metavar="DIR", help="Write each step's pictures here.")
    ] = None,
    gif: Annotated[Path | None, Option(metavar="FILE", help="Write a film of the steps.")] = None,
    contrast: Annotated[bool, Option("--contrast", help="Draw in high contrast.")] = False,
    truth: Annotated[
        Path | None,
        Option(metavar="PATH", help="Score perception on a truth file, or a folder of made games."),
    ] = None,
    perceiver: Annotated[
        str | None, Option(metavar="FILE.py:NAME", help="A class that perceives in place of ours.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    span, palette = parse_span(steps), HIGH_CONTRAST if contrast else PALETTE
    if gif and gif.suffix.lower() != ".gif":
        raise UserError(f"Give --gif a name that ends in .gif, unlike {gif}.")
    if truth and (details or pictures or gif):
        raise UserError("--truth gives scores alone. Leave out --details, --pictures and --gif.")
    factory = load_perceiver(perceiver)
    if truth:
        return _score(truth, source, game, span, factory, json=json)
    story = open_story(source or None, game, _warn)
    percepts = story.percepts(span, factory)
    # Reading the first step now refuses a bad source before any file is written.
    first = next(percepts)

    def telling() -> Iterator[Percept]:
        for percept in chain([first], percepts):
            if json:
                say_json(as_json(percept, story.names, details=details))
            else:
                say(told(percept, story.names, details=details))
            if pictures:
                save_pictures(percept, story.names, pictures, palette)
            yield percept

    return _write(telling(), pictures, gif, palette)


def _write(
    percepts: Iterator[Percept], pictures: Path | None, gif: Path | None, palette: Palette
) -> None:
    try:
        if pictures:
            pictures.mkdir(parents=True, exist_ok=True)
        if gif:
            with drafting(gif, rb"GIF8") as draft, draft.open("wb") as file:
                write_gif(file, percepts, palette)
        else:
            for _ in percepts:
                pass
    except BrokenPipeError:
        raise
    except OSError as error:
        where = error.filename or gif or pictures or "the output"
        raise UserError(f"Can't write {where}: {error.strerror}.") from error


def _score(
    truth: Path,
    source: str | None,
    game: str | None,
    span: range,
    factory: PerceiverFactory,
    *,
    json: bool,
) -> None:
    from arcloom.records.truth.plays import labelled_plays, score_play
    from arcloom.records.truth.report import as_json, as_rows

    plays = labelled_plays(truth, source, game, _warn)
    scores = {name: score_play(play, factory, span) for name, play in plays}
    if not any(score.asked.total() for score in scores.values()):
        raise UserError(f"{truth} labels nothing in those steps.")
    if json:
        say_json(as_json(scores))
    else:
        say_table(("", "measure", "rate", "count", "first mistakes"), as_rows(scores))


def _warn(warning: str) -> None:
    note(f"arcloom: {warning}")
