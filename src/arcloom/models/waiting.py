"""Waits for a reply on the game's own thread, which stays free to mind a stop and the scorecard."""

import contextvars
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler

from arcloom.log.facts import WORKING, Working
from arcloom.models.model import Model, Request
from arcloom.models.providers import LONGEST_SILENCE, speaks_chat
from arcloom.runtime.context import Context

POLL_SECONDS = 0.25
REPORT_SECONDS = 1.0
# Each so many tokens of the prompt add one time-out to the first silence. At the default, that
# allows a server of the user's to read five tokens a second.
TOKENS_PER_TIMEOUT = 1_500
HOSTED_TOKENS_PER_TIMEOUT = 100_000


class _Abandoned(BaseException):
    """Ends a stream that nobody waits for. LangChain would log an Exception."""


class Pulse(BaseCallbackHandler):
    """Follows a reply as it arrives, and tells the log's readers. Times are monotonic."""

    def __init__(self, context: Context, model: Model, request: Request) -> None:
        self.started = self._last_text = time.monotonic()
        self.first_text: float | None = None
        self.characters = 0
        self._log, self._timeout = context.log, context.options.model_timeout
        self._working = Working(
            role=request.role, model=model.name, since=time.time(), characters=0
        )
        self._shows_thought = speaks_chat(model.chat) and not model.is_hosted
        pace = HOSTED_TOKENS_PER_TIMEOUT if model.is_hosted else TOKENS_PER_TIMEOUT
        self._timeouts = min(1 + request.tokens / pace, LONGEST_SILENCE)
        """How many may pass after the last text."""
        self._abandoned = False

    def on_chat_model_start(self, *_: Any, **__: Any) -> None:
        """Without this, LangChain would flatten the whole conversation for `on_llm_start`."""

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, **_: Any) -> None:
        if self._abandoned:
            raise _Abandoned
        now = time.monotonic()
        parts = token if isinstance(token, list) else [{"text": token}]
        texts = [p.get(key) for p in parts if isinstance(p, dict) for key in ("text", "thinking")]
        calls = getattr(getattr(chunk, "message", None), "tool_call_chunks", ())
        if new := sum(len(text or "") for text in [*texts, *(call["args"] for call in calls)]):
            self.characters += new
            self._last_text = now
            self.first_text = self.first_text or now
        # A hosted model may think in silence at any point, and the SDKs swallow its pings.
        self._timeouts = 1 if new and self._shows_thought else LONGEST_SILENCE

    def outlast[T](self, work: Callable[[], T], meanwhile: Callable[[], None]) -> Future[T]:
        """Do `work` until it ends, or the server falls silent, or `meanwhile` raises."""
        reply: Future[T] = Future()

        def run() -> None:
            try:
                reply.set_result(work())
            except BaseException as error:
                reply.set_exception(error)

        # A daemon thread, since an executor's would hold up the exit after Ctrl-C.
        Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
        told = self.started
        try:
            while not wait([reply], min(POLL_SECONDS, self._timeout)).done:
                if (silence := time.monotonic() - self._last_text) > self._timeouts * self._timeout:
                    failed: Future[T] = Future()
                    cause = f"It was silent for {silence:.0f} s. See --model-timeout"
                    failed.set_exception(TimeoutError(cause))
                    return failed
                if time.monotonic() - told >= REPORT_SECONDS:
                    told, self._working["characters"] = time.monotonic(), self.characters
                    self._log.set_fact(WORKING, self._working)
                meanwhile()
        finally:
            self._abandoned = True
            if told != self.started:
                self._log.set_fact(WORKING, None)
        return reply
