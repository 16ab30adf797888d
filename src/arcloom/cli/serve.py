"""`arcloom serve`."""

import signal
from contextlib import suppress
from typing import Annotated

from typer import Option

from arcloom.cli.options import GamesDir
from arcloom.cli.output import note, say


def serve(
    port: Annotated[
        int | None, Option(min=0, max=65_535, metavar="N", help="8001 by default, if it is free.")
    ] = None,
    games_dir: GamesDir = None,
    name: Annotated[str | None, Option(metavar="RUN", help="The run's name.")] = None,
) -> None:
    """Speak the ARC REST API on 127.0.0.1, for any agent. What it plays becomes a run."""
    from arcloom.cli.report import report
    from arcloom.results import result_of
    from arcloom.serving.server import serving
    from arcloom.settings import Settings

    for stopping in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stopping, signal.default_int_handler)
    with serving(Settings.load(games_dir=games_dir), port, name) as (server, recorder):
        url = f"http://127.0.0.1:{server.port}"
        say(url)
        note(
            f"Give your agent ARC_BASE_URL={url}, OPERATION_MODE=online and any key. Ctrl-C stops."
        )
        with suppress(KeyboardInterrupt):
            server.serve_forever()
    if recorder.run:
        report(result_of(recorder.run), table=True)
        note(f"To see it: arcloom ui {recorder.run.name}")
