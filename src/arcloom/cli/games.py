"""`arcloom games`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Exit, Option, Typer

from arcloom.arena.errors import UserError
from arcloom.arena.rest import download
from arcloom.arena.rest.client import HOSTED_URL
from arcloom.cli.options import (
    SWARM_FLAGS,
    Api,
    GamePrefixes,
    GamesDir,
    JsonFlag,
    MaxLength,
    RunOrLatest,
    with_flags,
)
from arcloom.cli.output import note, say, say_json, say_table
from arcloom.results import RunResult, result_of
from arcloom.run.runs import find_run
from arcloom.run.sources import Sources
from arcloom.settings import Settings, reveal

if TYPE_CHECKING:
    from arcloom.arena.maker.making import MadeGame

MAX_MADE = 1_000  # At one go: about half an hour's work.
MAX_SEED = 10**9

app = Typer()


@app.callback(invoke_without_command=True)
def games(
    command: Context, games_dir: GamesDir = None, api: Api = None, json: JsonFlag = False
) -> None:
    if not command.invoked_subcommand:
        list_games(games_dir, api, json)


@app.command("list")
def list_games(games_dir: GamesDir = None, api: Api = None, json: JsonFlag = False) -> None:
    """List the games on offer, with their baselines."""
    sources = Sources.chosen_by(Settings.load(games_dir=games_dir, api=api))
    found = [(game, "disk") for game in sources.on_disk] + [(g, "api") for g in sources.over_api]
    if not (games_dir or api):
        found += [(game, "bundled") for game in sources.bundled]
    if json:
        say_json([asdict(game) | {"source": source} for game, source in found])
        return
    rows = []
    for game, source in found:
        baselines = " ".join(map(str, game.baselines or ["-"]))
        shortest = " (shortest solutions)" if source == "bundled" else ""
        rows.append((game.name, game.game_id, source, ",".join(game.tags), baselines + shortest))
    say_table(("game", "id", "source", "tags", "baselines"), rows)
    if all(source == "bundled" for _, source in found):
        note("For the official games, run `arcloom games pull`, or set ARC_API_KEY.")


@app.command()
def pull(
    game: GamePrefixes = None,
    games_dir: Annotated[
        Path | None, Option(metavar="DIR", help="Where to; ENVIRONMENTS_DIR by default.")
    ] = None,
    api: Annotated[str | None, Option(metavar="URL", help="Where from.")] = None,
) -> None:
    """Download the official games, to play them offline."""
    settings = Settings.load(games_dir=games_dir, api=api)
    folder = settings.games_dir or settings.environments_dir
    url = settings.api or settings.arc_base_url or HOSTED_URL
    key = reveal(settings.arc_api_key)
    pulled = download.pull(url, key, folder, game or (), on_game=lambda got: say(got.game_id))
    say(f"{len(pulled)} games are in {folder}.")


@app.command()
def make(
    out: Annotated[Path, Option(metavar="DIR", help="Where to.")] = Path("made-games"),
    count: Annotated[
        int | None, Option(metavar="N", min=1, max=MAX_MADE, help="1 by default.")
    ] = None,
    seed: Annotated[
        int | None,
        Option(
            metavar="S", min=0, max=MAX_SEED, help="Makes seeds S, S+1 and so on; 0 by default."
        ),
    ] = None,
    suite: Annotated[
        str | None, Option(metavar="tune|report", help="A fixed suite instead.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Make new games, with their solutions and a contact sheet."""
    from arcloom.arena.maker.making import Order
    from arcloom.games.sheet import write_sheet
    from arcloom.suites import make_missing, suite_named

    if suite is not None and (count, seed) != (None, None):
        raise UserError("A suite has its own seeds: give --suite, or --count and --seed.")
    orders = [Order((seed or 0) + number) for number in range(count or 1)]
    out = out.expanduser()
    games = make_missing(orders if suite is None else suite_named(suite)[1], out, _note_made)
    write_sheet(games, out / "sheet.png")
    if json:
        say_json([{"game_id": made.game_id, "seed": made.seed} for made in games])
    else:
        say(f"Made games are in {out}: see sheet.png, and play them with --games-dir.")


@app.command()
def demonstrate(
    folder: Annotated[Path, Argument(metavar="DIR", help="Games that have a solution.json.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where to.")] = Path("demonstrations"),
    graph: Annotated[
        str | None, Option("--graph", metavar="GRAPH", help="As for `play`; planner by default.")
    ] = None,
    max_pictures: Annotated[
        int | None, Option(metavar="N", help="Above 0, the briefings have their pictures.")
    ] = None,
    max_length: MaxLength = None,
    disguise: Annotated[bool | None, Option("--disguise", help="As for `play`.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="It chooses the disguise.")] = None,
) -> None:
    """Write conversations to train on, from the games' known solutions. No model is asked."""
    from arcloom.training import demonstrations

    options = {"graph": graph, "max_pictures": max_pictures, "disguise": disguise, "seed": seed}
    folder, out = folder.expanduser(), out.expanduser()
    for path in demonstrations.demonstrate(folder, out, max_length, note, **options):
        say(str(path))


def _note_made(made: "MadeGame") -> None:
    lengths = " ".join(str(len(solution)) for solution in made.solutions)
    note(f"Made {made.game_id}, with shortest known solutions of {lengths}")


@app.command()
@with_flags(SWARM_FLAGS)
def play(
    suite: Annotated[str, Argument(metavar="tune|report", help="Which fixed suite.")] = "tune",
    game: GamePrefixes = None,
    json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Play a suite of made games, and give the score by mechanic."""
    from arcloom.api import prepare
    from arcloom.cli.driving import drive_and_report
    from arcloom.suites import make_missing, suite_folder, suite_named

    if settings.get("games_dir") or settings.get("api"):
        raise UserError("A suite has its own games. For others, use `arcloom swarm`.")
    folder = suite_folder(suite, Settings.load().home)
    games = make_missing(suite_named(suite)[1], folder, _note_made)
    prepared = prepare(game or [], games_dir=folder, **settings)
    _say_by_mechanic(drive_and_report(prepared, json=json), games, json)


@app.command()
def score(run: RunOrLatest = None, json: JsonFlag = False) -> None:
    """Give the score by mechanic of any run of made games."""
    from arcloom.arena.maker.folders import read_games

    found = find_run(Settings.load().home, run)
    games = [made for folder in found.record.game_folders for made in read_games(folder)]
    if not {made.game_id for made in games} & {play.game.game_id for play in found.record.plays}:
        raise UserError(f"{found.name} played no made games, or their folder has gone.")
    _say_by_mechanic(result_of(found), games, json)


def _say_by_mechanic(result: RunResult, games: "list[MadeGame]", json: bool) -> None:
    from arcloom.suites import by_mechanic

    scores = by_mechanic(result, games)
    if json:
        say_json(result.model_dump() | {"mechanics": [row.model_dump() for row in scores]})
    else:
        rows = [(s.mechanic, s.levels, s.reached, s.won, f"{s.score:.1f}") for s in scores]
        say_table(
            ("mechanic", "levels", "reached", "won", ", ".join(["score", *result.marks])), rows
        )
    raise Exit(1 if result.failed else 0)
