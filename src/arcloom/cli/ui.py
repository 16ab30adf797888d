"""`arcloom ui`."""

from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

from arcloom.cli.output import note, say


def ui(
    target: Annotated[
        str | None, Argument(metavar="[RUN_OR_FILE]", help="A run, sweep or recording to open.")
    ] = None,
    port: Annotated[
        int | None, Option(min=0, max=65_535, metavar="N", help="8364 by default, if it is free.")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open the workbench: runs, replays, the journal and the graph, in your browser."""
    import signal
    import threading
    import webbrowser

    from arcloom.settings import Settings
    from arcloom.workbench.server import open_workbench

    # Like Ctrl-C, so that the copies of recordings are cleared away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), open_workbench(Settings.load(), target, port) as workbench:
        say(workbench.url)
        note("Whoever has this address can steer your runs. Ctrl-C stops the workbench.")
        if not no_browser:
            # Some browsers don't return until they are closed.
            threading.Thread(target=webbrowser.open, args=(workbench.url,), daemon=True).start()
        workbench.run()
