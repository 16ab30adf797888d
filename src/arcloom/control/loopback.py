"""The socket and the token of a server that only this machine's user may reach."""

import secrets
import socket

from starlette.datastructures import Headers

from arcloom.arena.errors import UserError

HOST = "127.0.0.1"


def listen(port: int | None, usual: int) -> socket.socket:
    """With no port given: the usual one, or any if that is taken."""
    try:
        listener = socket.create_server((HOST, usual if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0, usual)
        raise UserError(f"Can't listen on port {port}. Choose another --port.") from error
    # Connections inherit this. Without it, each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def origin_of(listener: socket.socket) -> str:
    return f"http://{HOST}:{listener.getsockname()[1]}"


def new_token() -> str:
    return secrets.token_urlsafe(24)


def bears(headers: Headers, token: str) -> bool:
    given = headers.get("authorization", "")
    return secrets.compare_digest(given.encode(), f"Bearer {token}".encode())
