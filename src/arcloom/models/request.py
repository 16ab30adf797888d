"""One request to a model: made in turn, counted, and repeated through an outage."""

import time
from concurrent.futures import Future
from contextlib import closing
from threading import Lock
from typing import cast

from langchain_core.messages import AIMessage
from langchain_core.runnables.config import ensure_config, merge_configs
from tenacity import RetryCallState, Retrying, retry_if_exception, wait_exponential_jitter

from arcloom.log.events import ModelCall, Notice
from arcloom.log.facts import WORKING, Working
from arcloom.log.inbox import GRAPH
from arcloom.models.failures import Failure, Kind, diagnose, is_from_server
from arcloom.models.model import Model, Request
from arcloom.models.repair import UNPARSED
from arcloom.models.usage import model_call
from arcloom.models.waiting import Pulse
from arcloom.runtime.context import Context
from arcloom.runtime.signals import Halt, TurnOver

# Seconds of outage to sit out. A model that has never answered is more likely a wrong setting.
PATIENCE = 600.0
FIRST_PATIENCE = 20.0
FIRST_WAIT = 1.0
LONGEST_WAIT = 60.0
POLL_SECONDS = 0.25
REPORT_SECONDS = 1.0
DOCTOR = "`arcloom doctor`, with the same flags, says what to mend."


class Rejected(Exception):
    """The server wouldn't answer. Kept apart from the log's errors and the arena's."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Requester:
    """Sends the requests of all one game's roles, from any thread."""

    def __init__(self, context: Context) -> None:
        self._context = context
        calls = [logged.event for logged in context.log.events(ModelCall)]
        self._tokens = sum(call.input_tokens + call.output_tokens for call in calls)
        self._answered = {call.model for call in calls}
        self._minding = Lock()
        self.logging = Lock()
        """Held while a call and its reply are logged, which readers expect side by side."""
        if context.log.fact(WORKING):
            context.log.set_fact(WORKING, None)

    def send(self, model: Model, request: Request) -> tuple[AIMessage, ModelCall]:
        """The reply, and the call, which is paid for but not logged.

        Raises Rejected if other messages might pass, and halts the game if nothing would.
        """
        known, changes = model.lessons, []
        while True:
            try:
                answered = self._retrying(model, request)(self._attempt, model, request)
            except Rejected as rejected:
                failure = rejected.failure
            else:
                break
            if not (lesson := model.lesson_in(failure, request)):
                model.lessons = known  # Only a change that helped is kept.
                if failure.kind in (Kind.OUTAGE, Kind.REFUSED, Kind.FATAL):
                    raise give_up(model, request.role, failure)
                raise Rejected(failure)
            model.lessons, words = lesson
            changes.append(words)
        if changes:
            model.keep_lessons()
            model.say(f"refused a request, so from now on {' and '.join(changes)}.")
        return answered

    def _retrying(self, model: Model, request: Request) -> Retrying:
        back_off = wait_exponential_jitter(FIRST_WAIT, LONGEST_WAIT, jitter=FIRST_WAIT / 4)
        began: list[float] = []

        def is_outage(error: BaseException) -> bool:
            if not isinstance(error, Rejected) or error.failure.kind is not Kind.OUTAGE:
                return False
            return request.patient and not model.lesson_in(error.failure, request)

        def is_hopeless(state: RetryCallState) -> bool:
            """The outage began with the first failure, however long that reply had taken."""
            began.append(time.monotonic())
            return began[-1] + state.upcoming_sleep - began[0] > self._patience(model, state)

        def announce(state: RetryCallState) -> None:
            again = f"Trying again in {state.upcoming_sleep:.0f} s."
            text = f"{model.name}: {model.cause(_failure(state))} {again}"
            self._context.log.add(Notice(text=text))

        return Retrying(
            retry=retry_if_exception(is_outage),
            wait=lambda state: max(back_off(state), _failure(state).retry_after),
            stop=is_hopeless,
            before_sleep=announce,
            sleep=self._sleep,
            reraise=True,
        )

    def _patience(self, model: Model, state: RetryCallState) -> float:
        options, failure = self._context.options, _failure(state)
        if options.model_patience is not None:
            return options.model_patience
        is_there = failure.status in (429, 529) or failure.retry_after or failure.says("loading")
        proven = options.competition or is_there or model.name in self._answered
        return PATIENCE if proven else FIRST_PATIENCE

    def _attempt(self, model: Model, request: Request) -> tuple[AIMessage, ModelCall]:
        context = self._context
        self._idle()
        with context.budget.slot(self._tokens, self._idle):
            context.budget.check_spending()
            pulse = Pulse(context.options.model_timeout, request.tokens, model.is_hosted)
            config = merge_configs(ensure_config(), {"callbacks": [pulse]})
            with closing(_Report(context, request.role, model.name, pulse)) as report:

                def meanwhile() -> None:
                    report.refresh()
                    with self._minding:
                        context.gate.mind_run()

                done = pulse.outlast(lambda: model.invoke(request, config), meanwhile)
            reply = _reply(done)
            call = model_call(context, model, request, reply, pulse)
            context.budget.spend(call)
        self._tokens += call.input_tokens + call.output_tokens
        self._answered.add(model.name)
        model.has_answered()
        return reply, call

    def _idle(self) -> None:
        with self._minding:
            self._context.gate.idle()

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            self._idle()
            if self._context.log.inbox.unread(GRAPH):
                raise TurnOver
            time.sleep(POLL_SECONDS)


def give_up(model: Model, role: str, failure: Failure) -> Halt:
    cause = f"The {role}'s model {model.name} failed: {model.cause(failure)}"
    return Halt("failed", f"{cause} {DOCTOR}")


def _reply(done: Future[AIMessage]) -> AIMessage:
    """One bad generation is the model's slip, even when the server reports it as an error."""
    error = done.exception()
    if error is None or not is_from_server(error):
        return done.result()
    failure = diagnose(error)
    if failure.kind is not Kind.BAD_REPLY:
        raise Rejected(failure)
    return AIMessage(failure.generation, response_metadata={"finish_reason": UNPARSED})


def _failure(state: RetryCallState) -> Failure:
    assert state.outcome
    return cast(Rejected, state.outcome.exception()).failure


class _Report:
    """Tells the log's readers that a model is working."""

    def __init__(self, context: Context, role: str, model: str, pulse: Pulse) -> None:
        self._log, self._pulse = context.log, pulse
        self._working = Working(role=role, model=model, since=time.time(), characters=0)
        self._told = pulse.started

    def refresh(self) -> None:
        if time.monotonic() - self._told >= REPORT_SECONDS:
            self._told = time.monotonic()
            self._working["characters"] = self._pulse.characters
            self._log.set_fact(WORKING, self._working)

    def close(self) -> None:
        if self._told != self._pulse.started:
            self._log.set_fact(WORKING, None)
