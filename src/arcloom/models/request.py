"""One request to a model: made in turn, counted, and repeated through an outage."""

import time
from dataclasses import dataclass
from random import uniform
from threading import Lock

from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables.config import ensure_config, merge_configs

from arcloom.log.events import ModelCall, Notice
from arcloom.log.facts import WORKING
from arcloom.log.inbox import GRAPH
from arcloom.models.failures import Failure, is_from_server
from arcloom.models.model import Model, Request
from arcloom.models.providers import model_id
from arcloom.models.repair import UNPARSED
from arcloom.models.usage import model_call
from arcloom.models.waiting import POLL_SECONDS, Pulse
from arcloom.runtime.context import Context
from arcloom.runtime.signals import Halt, TurnOver

# Seconds of outage to sit out. A model that has never answered is more likely a wrong setting.
PATIENCE = 600.0
FIRST_PATIENCE = 20.0
FIRST_WAIT = 1.0
LONGEST_WAIT = 60.0
DOCTOR = "`arcloom doctor`, with the same flags, says what to mend."
PROBE = Request("probe", [HumanMessage("Reply with the one word OK.")], tokens=20)


@dataclass(frozen=True, slots=True)
class Answer:
    model: Model
    request: Request
    reply: AIMessage
    call: ModelCall
    """It is paid for, but not yet logged."""


class Requester:
    """What the requests of all one game's roles share, from any thread."""

    def __init__(self, context: Context) -> None:
        calls = [logged.event for logged in context.log.events(ModelCall)]
        self.tokens = sum(call.input_tokens + call.output_tokens for call in calls)
        self.answered = {call.model for call in calls}
        self.minding = Lock()
        self.logging = Lock()
        """Held while a call and its reply are logged, which readers expect side by side."""
        if context.log.fact(WORKING):
            context.log.set_fact(WORKING, None)


class Line:
    """All the attempts for one reply. They share their patience."""

    def __init__(self, context: Context, model: Model, role: str, *, patient: bool) -> None:
        self._requester, self._context = context.part(Requester), context
        self._model, self._role, self._patient = model, role, patient
        self._began, self._pause, self._choked = 0.0, FIRST_WAIT, 0

    def attempt(self, model: Model, request: Request) -> Answer | Failure:
        """Outages are waited out. A failure that comes back may be the request's fault."""
        while isinstance(got := self._once(model, request), Failure):
            if got.kind in ("refusal", "unclear"):
                break
            if got.kind == "fatal" or not self.wait(got):
                raise self.give_up(got)
        return got

    def wait(self, failure: Failure) -> bool:
        """False, at once, if patience has run out. It runs from the first failure."""
        self._began = self._began or time.monotonic()
        seconds = max(self._pause * uniform(0.8, 1), failure.retry_after)
        if not self._patient or time.monotonic() + seconds - self._began > self._patience(failure):
            return False
        if failure.kind != "refusal":
            text = f"{self._model.cause(failure)} Trying again in {seconds:.0f} s."
            self._context.log.add(Notice(text=f"{self._model.name}: {text}"))
        self._pause = min(2 * self._pause, LONGEST_WAIT)
        self._sleep(seconds)
        return True

    def give_up(self, failure: Failure) -> Halt:
        cause = f"The {self._role}'s model {self._model.name} failed: {self._model.cause(failure)}"
        return Halt("failed", f"{cause} {DOCTOR}")

    def _patience(self, failure: Failure) -> float:
        options = self._context.options
        if options.model_patience is not None:
            return options.model_patience
        is_there = failure.status in (429, 503, 529) or failure.retry_after
        proven = options.competition or is_there or self._model.name in self._requester.answered
        return PATIENCE if proven else FIRST_PATIENCE

    def _once(self, model: Model, request: Request) -> Answer | Failure:
        context, requester = self._context, self._requester
        self._idle()
        queued = time.monotonic()
        with context.budget.slot(requester.tokens, self._idle):
            if self._began:  # Calls queue while a server restarts, which uses up no patience.
                self._began += time.monotonic() - queued
            context.budget.check_spending()
            pulse = Pulse(context, model, request)
            config = merge_configs(ensure_config(), {"callbacks": [pulse]})
            done = pulse.outlast(lambda: model.invoke(request, config), self._mind_run)
            if (error := done.exception()) and is_from_server(error):
                cap = model.cap(request) or 0
                listed = model_id(model.chat) in model.served.names
                failure = Failure(error, request.tokens, cap, listed=listed)
                # A server that twice fails on what its model has written can't parse that.
                self._choked += bool(pulse.characters) and failure.kind in ("refusal", "unclear")
                if failure.generation is None and self._choked < 2:
                    return failure
                about = {"finish_reason": UNPARSED}
                reply = AIMessage(str(failure.generation or ""), response_metadata=about)
            else:
                reply = done.result()
            call = model_call(context, model, request, reply, pulse)
            context.budget.spend(call)
        requester.tokens += call.input_tokens + call.output_tokens
        requester.answered.add(model.name)
        if request is PROBE:
            with requester.logging:
                context.log.add(call)
        return Answer(model, request, reply, call)

    def _mind_run(self) -> None:
        with self._requester.minding:
            self._context.gate.mind_run()

    def _idle(self) -> None:
        with self._requester.minding:
            self._context.gate.idle()

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            self._idle()
            if self._context.log.inbox.unread(GRAPH):
                raise TurnOver
            time.sleep(POLL_SECONDS)
