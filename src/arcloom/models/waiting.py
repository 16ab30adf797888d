"""Waits for a reply on the game's own thread, which stays free to mind a stop and the scorecard."""

import contextvars
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler

from arcloom.models.providers import LONGEST_SILENCE

POLL_SECONDS = 0.25
# Each so many tokens of the prompt add one time-out to the first silence. At the default, that
# allows a server of the user's to read five tokens a second.
TOKENS_PER_TIMEOUT = 1_500
HOSTED_TOKENS_PER_TIMEOUT = 100_000


class _Abandoned(BaseException):
    """Ends a stream that nobody waits for. LangChain would log an Exception."""


class Pulse(BaseCallbackHandler):
    """Follows a reply as it arrives. Times are on the monotonic clock."""

    def __init__(self, timeout: float, prompt_tokens: int, hosted: bool) -> None:
        self.started = self._last_text = self._last_sign = time.monotonic()
        self.first_text: float | None = None
        self.characters = 0
        self._timeout = timeout
        reading = prompt_tokens / (HOSTED_TOKENS_PER_TIMEOUT if hosted else TOKENS_PER_TIMEOUT)
        self._reading = timeout * min(1 + reading, LONGEST_SILENCE)
        self._abandoned = False

    def on_chat_model_start(self, *_: Any, **__: Any) -> None:
        """Without this, LangChain would flatten the whole conversation for `on_llm_start`."""

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, **_: Any) -> None:
        if self._abandoned:
            raise _Abandoned
        self._last_sign = now = time.monotonic()
        parts = token if isinstance(token, list) else [{"text": token}]
        texts = [p.get(key) for p in parts if isinstance(p, dict) for key in ("text", "thinking")]
        calls = getattr(getattr(chunk, "message", None), "tool_call_chunks", ())
        if new := sum(len(text or "") for text in [*texts, *(call["args"] for call in calls)]):
            self.characters += new
            self._last_text = now
            self.first_text = self.first_text or now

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
        try:
            while not wait([reply], min(POLL_SECONDS, self._timeout)).done:
                if time.monotonic() > self._deadline():
                    return self._timed_out()
                meanwhile()
        finally:
            self._abandoned = True
        return reply

    def _deadline(self) -> float:
        """A sign of life with no text buys time too, but a proxy may send those for ever."""
        allowed = self._timeout if self.first_text else self._reading
        alive = min(self._last_sign, self._last_text + (LONGEST_SILENCE - 1) * self._timeout)
        return max(self._last_text + allowed, alive + self._timeout)

    def _timed_out[T](self) -> Future[T]:
        silence = time.monotonic() - self._last_text
        failed: Future[T] = Future()
        failed.set_exception(
            TimeoutError(f"It was silent for {silence:.0f} s. See --model-timeout")
        )
        return failed
