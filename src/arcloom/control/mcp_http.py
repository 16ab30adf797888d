"""The seat's MCP server over streamable HTTP, on loopback and behind a token."""

import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from arcloom.control.loopback import bears, listen, new_token, origin_of
from arcloom.control.mcp_server import SeatServer

USUAL_PORT = 8365
# A client may hold a stream open for as long as it lives.
SHUTDOWN_SECONDS = 2


@dataclass(frozen=True)
class HttpSeat:
    """It is listening already, so a client may connect before `run` is called."""

    server: uvicorn.Server
    listener: socket.socket
    token: str

    @property
    def url(self) -> str:
        return f"{origin_of(self.listener)}/mcp"

    def run(self) -> None:
        self.server.run([self.listener])


@contextmanager
def open_http_seat(settings: dict[str, Any], port: int | None = None) -> Iterator[HttpSeat]:
    with closing(SeatServer(settings)) as seat, listen(port, USUAL_PORT) as listener:
        token = new_token()
        # The library refuses any Host or Origin that isn't loopback.
        app = _behind(token, seat.server.streamable_http_app())
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        yield HttpSeat(uvicorn.Server(config), listener, token)


def _behind(token: str, app: ASGIApp) -> ASGIApp:
    advice = "Send the header `Authorization: Bearer TOKEN` that `arcloom mcp --http` printed."
    refusal = JSONResponse({"error": advice}, 401, {"WWW-Authenticate": "Bearer"})

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        allowed = scope["type"] != "http" or bears(Headers(scope=scope), token)
        await (app if allowed else refusal)(scope, receive, send)

    return guarded
