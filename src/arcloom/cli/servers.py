"""`arcloom ui`, `serve` and `mcp`."""

import signal
import threading
import webbrowser
from contextlib import suppress
from typing import Annotated, Any

from typer import Argument, Option

from arcloom.arena.errors import UserError
from arcloom.cli.options import RUN_FLAGS, GamesDir, with_flags
from arcloom.cli.output import note, say
from arcloom.cli.report import report
from arcloom.results import result_of
from arcloom.settings import Settings


def _port(usual: int) -> Any:
    return Option(min=0, max=65_535, metavar="N", help=f"{usual} by default, if it is free.")


def ui(
    target: Annotated[
        str | None, Argument(metavar="[RUN_OR_FILE]", help="A run, sweep or recording to open.")
    ] = None,
    port: Annotated[int | None, _port(8364)] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    from arcloom.workbench.server import open_workbench

    _stop_as_on_ctrl_c()
    with suppress(KeyboardInterrupt), open_workbench(Settings.load(), target, port) as workbench:
        say(workbench.url)
        note("Whoever has this address can steer your runs. Ctrl-C stops the workbench.")
        if not no_browser:
            # Some browsers don't return until they are closed.
            threading.Thread(target=webbrowser.open, args=(workbench.url,), daemon=True).start()
        workbench.run()


def serve(
    port: Annotated[int | None, _port(8001)] = None,
    games_dir: GamesDir = None,
    name: Annotated[str | None, Option(metavar="RUN", help="The run's name.")] = None,
) -> None:
    """What it plays becomes a run."""
    from arcloom.serving.server import serving

    _stop_as_on_ctrl_c()
    with serving(Settings.load(games_dir=games_dir), port, name) as (server, recorder):
        url = f"http://127.0.0.1:{server.port}"
        say(url)
        note(
            f"Give your agent ARC_BASE_URL={url}, OPERATION_MODE=online and any key. Ctrl-C stops."
        )
        with suppress(KeyboardInterrupt):
            server.serve_forever()
    if recorder.run:
        report(result_of(recorder.run))
        note(f"To see it: arcloom ui {recorder.run.name}")


@with_flags(RUN_FLAGS)
def mcp(
    http: Annotated[bool, Option("--http", help="Serve on 127.0.0.1, with a token.")] = False,
    port: Annotated[int | None, _port(8365)] = None,
    **settings: Any,
) -> None:
    """Flags apply to its games."""
    from arcloom.control import mcp_http, mcp_server

    if port is not None and not http:
        raise UserError("--port goes with --http.")
    if not http:
        mcp_server.serve(settings)
        return
    _stop_as_on_ctrl_c()
    with suppress(KeyboardInterrupt), mcp_http.open_http_seat(settings, port) as served:
        say(f"{served.url}\nAuthorization: Bearer {served.token}")
        note("Give your MCP client this address and header. Ctrl-C stops the server.")
        served.run()


def _stop_as_on_ctrl_c() -> None:
    """So that a server ends the games that it started, and clears its scratch files away."""
    for stopping in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stopping, signal.default_int_handler)
