"""Puts the routes and the page together, and serves them on the loopback address."""

import mimetypes
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from arcloom.arena.errors import UserError
from arcloom.control.loopback import listen, new_token, origin_of
from arcloom.run.runs import find_run, sweeps_in
from arcloom.settings import Settings
from arcloom.workbench import (
    commands,
    forks,
    graphs,
    journal,
    masks,
    overlays,
    overview,
    rules,
    steering,
    steps,
)
from arcloom.workbench.guard import Guard
from arcloom.workbench.library import RECORDINGS, Library
from arcloom.workbench.replies import Json, refusal

# Bookmarks, and the browser's memory of the theme, last only while the port stays the same.
USUAL_PORT = 8364
STATIC = Path(__file__).with_name("static")

# Windows may have .js down as plain text, which browsers won't run as a module.
mimetypes.add_type("text/javascript", ".js")


@dataclass(frozen=True)
class Workbench:
    """It is listening already, so `url` may be opened before `run` is called."""

    server: uvicorn.Server
    listener: socket.socket
    token: str
    route: str

    @property
    def origin(self) -> str:
        return origin_of(self.listener)

    @property
    def url(self) -> str:
        return f"{self.origin}/?token={self.token}{self.route}"

    def run(self) -> None:
        self.server.run([self.listener])


@contextmanager
def open_workbench(
    settings: Settings, target: str | None = None, port: int | None = None
) -> Iterator[Workbench]:
    """`target` is the run, sweep or recording to show first."""
    with (
        TemporaryDirectory(prefix="arcloom-") as scratch,
        closing(overlays.Seer()) as seer,
        listen(port, USUAL_PORT) as listener,
    ):
        library = Library(settings, Path(scratch))
        route = "" if target is None else _route_to(library, target)
        token = new_token()
        app = Guard(_app(library, seer), token)
        config = uvicorn.Config(app, log_level="warning", ws="none", proxy_headers=False)
        yield Workbench(uvicorn.Server(config), listener, token, route)


def _app(library: Library, seer: overlays.Seer) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.library, app.state.seer = library, seer
    views = (overview, steps, overlays, graphs, steering, commands, forks, rules, journal)
    for routes in (masks, *views):
        app.include_router(routes.router, prefix="/api")
    app.mount("/", StaticFiles(directory=STATIC, html=True))

    @app.exception_handler(OSError)  # Such as a full disk, or a run deleted while it is read.
    @app.exception_handler(UserError)
    def refuse(_: Request, error: Exception) -> Json:
        return refusal(400, library.settings.redact(str(error)))

    @app.exception_handler(RequestValidationError)
    def refuse_form(_: Request, error: RequestValidationError) -> Json:
        first = error.errors()[0]
        return refusal(400, f"{first['loc'][-1]}: {first['msg']}.")

    return app


def _route_to(library: Library, target: str) -> str:
    path = Path(target)
    if path.is_file():
        return f"#/runs/{RECORDINGS}/{quote(library.recordings.add(path.resolve(), path.name))}"
    if target in sweeps_in(library.settings.home) and target not in library.folders():
        return f"#/sweeps/{quote(target)}"
    run = find_run(library.settings.home, target)
    library.elsewhere.append(run.folder)
    first, *others = run.record.plays
    return f"#/runs/{quote(run.name)}" + ("" if others else f"/{quote(first.name)}")
