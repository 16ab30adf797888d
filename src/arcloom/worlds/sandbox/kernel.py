"""One game's kernel, as the harness sees it: it feeds it the steps, and serves its `act`."""

import base64
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import batched
from typing import Any, cast

from arcloom import starter
from arcloom.arena.types import Action, Step
from arcloom.journal.entries import Belief
from arcloom.runtime.batches import play_batch, why_stopped
from arcloom.runtime.context import Context
from arcloom.runtime.drawing import palette_of
from arcloom.runtime.gate import Move, Remark
from arcloom.runtime.signals import Refusal
from arcloom.runtime.tools import Reply
from arcloom.vision.percept import Percept
from arcloom.vision.pictures.boards import grid_png
from arcloom.worlds.sandbox.inside.limits import MAX_ACTIONS
from arcloom.worlds.sandbox.kept import keep_model
from arcloom.worlds.sandbox.messages import Act, Done, Observe, Picture
from arcloom.worlds.sandbox.output import printable
from arcloom.worlds.sandbox.process import Allowance, Lost, Process
from arcloom.worlds.sandbox.selfcheck import python_is_on

# The kernel interrupts its own code on time, and lives on. This much later, it is killed.
GRACE_SECONDS = 3.0
# For all readouts and the world model together, after one step.
WATCH_SECONDS = 4.0
# For starting up, or for perceiving one page of steps, on a crowded machine.
CHORE_SECONDS = 60.0
STEPS_A_PAGE = 50
# In one call, so that a loop can't flood the journal.
MAX_OBSERVATIONS = 10


class Kernel:
    """`context.part(Kernel)`. Its process starts at the first use, and again after it is lost."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._process: Process | None = None
        self.role = "planner"
        """Who is using it: the planner, or a helper."""
        self._steps_sent = 0
        self._watching = False
        self.model_passes = False
        """Whether a world model is in force."""
        self._last_allowed_step = 0
        self._observations_left = 0
        self._miss = ""
        context.gate.watchers += [self._watch, self._tell_miss]

    def run(self, code: str) -> Reply:
        """What the code printed and showed, or how it failed."""
        return self._call("run", code=code, role=self.role, names=self._context.names)

    def model(self, code: str | None, find: str | None, go: bool) -> Reply:
        return self._call("model", code=code, find=find, go=go)

    def set_model_aside(self) -> None:
        if self.model_passes:
            self._call("aside")

    @contextmanager
    def lent_to(self, role: str) -> Iterator[None]:
        """A helper shares the files and the world model, but not the planner's variables."""
        before, self.role = self.role, role
        try:
            yield
        finally:
            self.role = before

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process, self._steps_sent = None, 0
        self._watching = self.model_passes = False

    def _call(self, kind: str, **fields: Any) -> Reply:
        context = self._context
        process = self._process or self._start()
        seconds = context.options.python_timeout
        steps = len(context.history)
        self._last_allowed_step = steps - 1 + MAX_ACTIONS
        self._observations_left = MAX_OBSERVATIONS
        try:
            self._catch_up(process)
            process.send(kind, seconds=seconds, **fields)
            done = self._await(process, seconds + GRACE_SECONDS)
            process.mind_limits()
            pictures = tuple(self._draw(process, picture) for picture in done.pictures)
        except Lost as lost:
            return Reply(f"{process.output.take()}\n{self._mourn(lost)}".lstrip())
        except BaseException:
            # Left in the middle of a request, it could answer the next one wrongly.
            self.close()
            raise
        played = len(context.history) - steps
        return Reply(process.output.take() or (f"Played {played}." if played else ""), pictures)

    def _start(self) -> Process:
        context = self._context
        if not python_is_on(context):
            raise Refusal("Python is off in this run.")
        context.folder.mkdir(parents=True, exist_ok=True)
        self._process = Process("serve", context.folder, context.options)
        self._process.send("start", manual=context.prompts.render("python/manual"))
        return self._process

    def _await(self, process: Process, seconds: float, *, may_act: bool = True) -> Done:
        allowance, gate = Allowance(seconds), self._context.gate
        while not isinstance(message := process.receive(allowance, gate.mind_run), Done):
            if not may_act:
                process.abandon("asked to act out of turn")
            answer = self._act(message) if isinstance(message, Act) else self._observe(message)
            self._catch_up(process)
            process.send("answer", **answer)
        self._watching, self.model_passes = message.watching, message.model_passes
        if message.proven:
            keep_model(self._context, message.proven, self.role)
        return message

    def _catch_up(self, process: Process) -> None:
        for page in batched(self._context.log.steps(self._steps_sent), STEPS_A_PAGE):
            process.send("see", steps=[_plain(step) for step in page])
            self._steps_sent += len(page)
            self._await(process, CHORE_SECONDS, may_act=False)

    def _act(self, wanted: Act) -> dict[str, Any]:
        context = self._context
        moves = [Move(Action(s.action, s.x, s.y), s.expect, wanted.because) for s in wanted.steps]
        if len(context.history) - 1 + len(moves) > self._last_allowed_step:
            return {"refusal": f"One call may play {MAX_ACTIONS} actions at most."}
        # The code may have set a readout since the kernel last said whether it watches.
        self._watching = True
        try:
            outcome = play_batch(
                context,
                moves,
                allow_noops=wanted.allow_noops,
                quiet=wanted.quiet,
                stop_at_news=wanted.stop_at_news,
            )
        except Refusal as refusal:
            return {"refusal": str(refusal)}
        # By step, since a count would read as the whole call's, which may hold many batches.
        stop = f"After step {len(context.history) - 1}: {why_stopped(outcome)}"
        return {"played": len(outcome.played), "stopped": outcome.stopped and stop}

    def _observe(self, wanted: Observe) -> dict[str, Any]:
        if self.role != "planner":
            return {"refusal": "Only the player writes in the journal."}
        if not self._observations_left:
            return {"refusal": f"One call may keep {MAX_OBSERVATIONS} observations at most."}
        self._observations_left -= 1
        # The journal checks the status, and names the ones that it takes.
        status = cast(Belief, wanted.status)
        observe = starter.load("tools.observe").observe
        try:
            return {"kept": observe(self._context, printable(wanted.text), status, wanted.shared)}
        except Refusal as refusal:
            return {"refusal": str(refusal)}

    def _watch(self, _: Percept) -> Remark | None:
        """Readouts and the world model, whichever tool played the step."""
        process = self._process
        if process is None or not self._watching:
            return None
        try:
            self._catch_up(process)
            process.send("watch", seconds=WATCH_SECONDS)
            done = self._await(process, WATCH_SECONDS + GRACE_SECONDS, may_act=False)
        except Lost as lost:
            self._miss = "Python stopped while it checked that step"
            return Remark(self._mourn(lost))
        except BaseException:
            self.close()
            raise
        self._miss = printable(done.miss)
        return Remark(printable(done.text)) if done.text else None

    def _tell_miss(self, _: Percept) -> Remark | None:
        """A second watcher, since a remark is either a readout or a reason to stop."""
        miss, self._miss = self._miss, ""
        return Remark(miss, miss=True) if miss else None

    def _draw(self, process: Process, picture: Picture) -> bytes:
        try:
            return grid_png(picture.cells, palette_of(self._context), picture.corner)
        except ValueError:
            process.abandon("sent a picture that could not be drawn")

    def _mourn(self, lost: Lost) -> str:
        self.close()
        return self._context.prompts.render("python/lost", reason=str(lost))


def _plain(step: Step) -> dict[str, Any]:
    assert step.action
    seen = step.observation
    return {
        "index": step.index,
        "action": (step.action.id, step.action.x, step.action.y),
        "known": step.known,
        "frames": base64.b64encode(zlib.compress(seen.frames.tobytes(), 1)).decode(),
        "state": seen.state,
        "levels_completed": seen.levels_completed,
        "win_levels": seen.win_levels,
        "available": seen.available,
    }
