"""The seat over MCP: the planner's own tools, with `start` and `status` beside them."""

import asyncio
import base64
import itertools
from collections.abc import Callable
from contextlib import closing
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError, validate_call

from arcloom.arena.errors import ArenaError, UserError
from arcloom.control.seat_client import Picture, Seat, View
from arcloom.control.seating import take_seat, tools_in_seat
from arcloom.runtime.prompts import Prompts
from arcloom.runtime.signals import Refusal
from arcloom.runtime.tools import problems_in, schema, tool
from arcloom.settings import Settings

# Clients give up on a call that is silent for long, commonly after a minute.
PROGRESS_SECONDS = 2.0


class SeatServer:
    def __init__(self, settings: dict[str, Any]) -> None:
        Settings.load(**{name: value for name, value in settings.items() if name != "name"})
        self._settings = settings
        self._seat: Seat | None = None
        self._hosted: list[Seat] = []
        self._own: dict[str, Callable[..., View]] = {"start": self.start, "status": self.status}
        self._schemas = [schema(tool(own), Prompts())["function"] for own in self._own.values()]
        self._schemas += tools_in_seat(settings)
        self.server: Server[Any] = Server(
            "arcloom",
            version=version("arcloom"),
            on_list_tools=self.list_tools,
            on_call_tool=self.call_tool,
        )

    def start(self, game: str | None = None, run: str | None = None) -> View:
        self._seat, hosted = take_seat(game, run, tied=True, **self._settings)
        self._hosted += [self._seat] if hosted else []
        view = self._seat.status()
        heading = f"{self._seat.instructions()}\n\n## Run {self._seat.run.name}"
        return View((heading, *view.parts))

    def status(self) -> View:
        return self._seated().status()

    def close(self) -> None:
        """Games that this server started stop with it, and can be taken up again."""
        for seat in self._hosted:
            seat.stop()

    async def list_tools(self, *_: object) -> types.ListToolsResult:
        tools = [
            types.Tool(name=s["name"], description=s["description"], input_schema=s["parameters"])
            for s in self._schemas
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        self, request: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        work = asyncio.create_task(asyncio.to_thread(self._answer, call.name, call.arguments or {}))
        for beat in itertools.count(1):
            done, _ = await asyncio.wait([work], timeout=PROGRESS_SECONDS)
            if done:
                break
            seconds = beat * PROGRESS_SECONDS
            message = f"{call.name} has run for {seconds:.0f} s.{self._newest_step()}"
            await request.session.report_progress(seconds, message=message)
        view = work.result()
        return types.CallToolResult(content=list(map(_block, view.parts)), is_error=view.refused)

    def _newest_step(self) -> str:
        if self._seat is None:
            return ""
        with self._seat.run.log(self._seat.play) as log:
            return f" The game is at step {log.last()}."

    def _answer(self, name: str, arguments: dict[str, Any]) -> View:
        try:
            if own := self._own.get(name):
                return validate_call(own)(**arguments)
            return self._seated().call(name, arguments)
        except ValidationError as error:
            return View((f"Bad arguments for {name}. {problems_in(error)}",), refused=True)
        except (UserError, ArenaError, Refusal) as error:
            return View((str(error),), refused=True)

    def _seated(self) -> Seat:
        if self._seat is None:
            raise Refusal("No game is open. Call `start` first.")
        return self._seat


def _block(part: str | Picture) -> types.ContentBlock:
    if isinstance(part, str):
        return types.TextContent(text=part)
    return types.ImageContent(data=base64.b64encode(part.png).decode(), mime_type="image/png")


def serve(settings: dict[str, Any]) -> None:
    """On standard input and output."""

    async def run(server: Server[Any]) -> None:
        async with stdio_server() as (read, write):
            await server.run(read, write, server.create_initialization_options())

    with closing(SeatServer(settings)) as seat:
        asyncio.run(run(seat.server))
