"""The kernel's main loop, and the names that a model's code finds ready."""

import builtins
import io
import json
import os
import pydoc
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib import invalidate_caches
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from arcloom.vision.objects.things import Thing
from arcloom.worlds.sandbox.inside import grids, paths
from arcloom.worlds.sandbox.inside.acting import Actor
from arcloom.worlds.sandbox.inside.cells import explain, run_cell
from arcloom.worlds.sandbox.inside.clock import time_limit
from arcloom.worlds.sandbox.inside.limits import MAX_PICTURE_SIDE, MAX_PICTURES, MAX_TEXT
from arcloom.worlds.sandbox.inside.modelling import Modelling
from arcloom.worlds.sandbox.inside.moments import Chronicle
from arcloom.worlds.sandbox.inside.readouts import Readouts
from arcloom.worlds.sandbox.inside.rules import Ending


class Server:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming = os.fdopen(incoming, encoding="utf-8")
        self._outgoing = os.fdopen(outgoing, "w", encoding="utf-8", errors="replace")
        self._chronicle = Chronicle()
        self._actor = Actor(self._ask)
        self._readouts = Readouts()
        self._modelling = Modelling(self._chronicle.moments, self._actor)
        self._pictures: list[dict[str, Any]] = []
        self._names: dict[str, int] = {}
        self._manual = ""
        self._calls = 0
        # Dataclasses and pickle look for a class's module.
        sys.modules["__main__"] = ModuleType("__main__")
        self._namespaces = {"planner": vars(sys.modules["__main__"])}
        # As built-ins they serve the model's own modules too, and `del` undoes a shadowing.
        vars(builtins).update(
            Ending.__members__,
            world_model=self._modelling.world_model,
            np=np,
            history=self._chronicle.moments,
            act=self._actor.act,
            readout=self._readouts.readout,
            observe=self.observe,
            show=self.show,
            thing=self.thing,
            help=self.help,
            text=grids.text,
            tiles=grids.tiles,
            blobs=grids.blobs,
            find=grids.find,
            diff=grids.diff,
            path=paths.path,
            search=paths.search,
        )

    def serve(self) -> dict[str, Any]:
        """Work on requests until an answer comes: during an `act`, the harness has some too."""
        for line in self._incoming:
            request = json.loads(line)
            match request.pop("kind"):
                case "answer":
                    return dict(request)
                case "start":
                    self._manual = request["manual"]
                case "see":
                    self._done(**self._see(**request))
                case "run":
                    self._done(**self._run(**request))
                case "model":
                    self._done(**self._model(**request))
                case "aside":
                    self._modelling.replay = None
                    self._done()
                case "watch":
                    self._done(**self._watch(**request))
        os._exit(0)

    def show(self, grid: ArrayLike, x: int = 0, y: int = 0) -> None:
        """A picture for the model, with its axes counted from x, y."""
        cells = np.asarray(grid).astype(np.int32)
        if cells.ndim != 2 or not cells.size or max(cells.shape) > MAX_PICTURE_SIDE:
            raise ValueError(f"show takes a 2D array of up to {MAX_PICTURE_SIDE} cells a side")
        if len(self._pictures) >= MAX_PICTURES:
            raise ValueError(f"one call may show {MAX_PICTURES} pictures at most")
        corner = np.array([x, y], np.int16).tolist()
        self._pictures.append({"cells": cells.tolist(), "corner": corner})

    def observe(self, text: str, status: str = "assumed", shared: bool = False) -> None:
        """A journal entry. A refusal is printed and not raised, so that the code plays on."""
        text, status = str(text), str(status)
        if len(text) > MAX_TEXT:
            print(f"Not kept: an observation holds at most {MAX_TEXT:,} characters.")
            return
        with time_limit(0):
            answer = self._ask("observe", text=text, status=status[:MAX_TEXT], shared=bool(shared))
        print(answer.get("kept") or f"Not kept: {answer['refusal']}")

    def thing(self, which: int | str) -> Thing | None:
        """The object on the newest board with this id, or with this name of the player's."""
        wanted = self._names.get(which) if isinstance(which, str) else which
        return next((t for t in self._chronicle.moments[-1].things if t.id == wanted), None)

    def help(self, subject: object = None) -> None:
        print(self._manual if subject is None else pydoc.plain(pydoc.render_doc(subject)))

    def _see(self, steps: list[dict[str, Any]]) -> dict[str, Any]:
        for step in steps:
            self._chronicle.add(step)
        self._refresh()
        return {}

    def _run(self, code: str, role: str, names: dict[str, str], seconds: float) -> dict[str, Any]:
        """Each role has variables of its own."""
        self._calls += 1
        self._names = {name: int(id_) for id_, name in names.items()}
        namespace = self._namespaces.setdefault(role, {"__name__": "__main__"})
        self._refresh()
        return self._attempt(lambda: run_cell(code, f"<call {self._calls}>", namespace), seconds)

    def _model(self, seconds: float, **arguments: Any) -> dict[str, Any]:
        return self._attempt(lambda: self._modelling.world_model(**arguments), seconds)

    def _attempt(self, work: Callable[[], object], seconds: float) -> dict[str, Any]:
        self._pictures, self._actor.stopped = [], False
        invalidate_caches()
        try:
            with time_limit(seconds):
                work()
        except SystemExit:
            pass
        except BaseException as error:
            print(explain(error), file=sys.__stdout__)
        return {"pictures": self._pictures}

    def _watch(self, seconds: float) -> dict[str, Any]:
        """Half of the time is the world model's, and half the readouts'."""
        with redirect_stdout(io.StringIO()):
            miss = self._modelling.watch(seconds / 2)
        now = self._chronicle.moments[-1]
        told = self._readouts.read(now, seconds / 2)
        # The batch stops here in any case, and the player would hear of no other reason.
        if now.won or now.died:
            miss, told = "", f"{told}\n{miss}".strip()
        return {"miss": miss[:MAX_TEXT], "text": told[:MAX_TEXT]}

    def _refresh(self) -> None:
        now = self._chronicle.moments[-1]
        for namespace in self._namespaces.values():
            namespace.update(now=now, board=now.board)

    def _done(self, **fields: Any) -> None:
        proven, self._modelling.proven = self._modelling.proven, None
        passes = self._modelling.replay is not None
        watching = passes or bool(self._readouts.functions)
        self._send("done", watching=watching, model_passes=passes, proven=proven, **fields)

    def _ask(self, kind: str, **fields: Any) -> dict[str, Any]:
        self._send(kind, **fields)
        return self.serve()

    def _send(self, kind: str, **fields: Any) -> None:
        message = json.dumps({"kind": kind, **fields}, ensure_ascii=False, separators=(",", ":"))
        print(message, file=self._outgoing, flush=True)


def main(incoming: int, outgoing: int) -> None:
    # Plain numbers and unbroken rows cost fewer tokens.
    np.set_printoptions(legacy="1.25", linewidth=400, threshold=5_000)
    cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    sys.path.append(str(Path.cwd()))
    Server(incoming, outgoing).serve()
