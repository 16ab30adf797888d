"""Interrupts code that runs too long, so that the kernel and its variables live on."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Not an Exception, so that `except Exception` in the model's code doesn't swallow it."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """0 stops the clock. An outer limit stands still meanwhile."""

    def ring(*_: object) -> None:
        raise OutOfTime(f"stopped after {seconds:g} s; variables are kept")

    outer_handler = signal.signal(signal.SIGALRM, ring)
    outer_left, _ = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, outer_handler)
        signal.setitimer(signal.ITIMER_REAL, outer_left)


def seconds_left() -> float:
    return signal.getitimer(signal.ITIMER_REAL)[0]
