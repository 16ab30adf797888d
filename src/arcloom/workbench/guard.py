"""Keeps every other site in the user's browser out."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arcloom.control.loopback import bears
from arcloom.workbench.replies import refusal

# Any port, so that an SSH tunnel may choose its own. A rebound DNS name is no match.
LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
HEADERS = {
    # Trusted Types makes the browser refuse any string that the page would treat as markup.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:;"
        " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """The token travels in a header: browsers would send a cookie to every port of this host.

    The page's own files hold no data, and need no token.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        handler = self._objection(scope) if scope["type"] == "http" else None
        await (handler or self._app)(scope, receive, send_with_headers)

    def _objection(self, scope: Scope) -> ASGIApp | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not LOOPBACK.fullmatch(host):
            return refusal(403, "The workbench answers only as 127.0.0.1 or localhost.")
        if headers.get("origin") not in (None, f"http://{host}"):
            return refusal(403, "The workbench answers only its own page.")
        if scope["path"].startswith("/api/") and not bears(headers, self._token):
            return refusal(401, "Open the address that `arcloom ui` printed: it holds the token.")
        return None
