"""Values of the player's own, shown under each step's line."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout

from arcloom.worlds.sandbox.inside.clock import OutOfTime, time_limit
from arcloom.worlds.sandbox.inside.moments import Moment

# They are paid for at every step.
MAX_READOUTS = 8
MAX_CHARACTERS = 200


class Readouts:
    def __init__(self) -> None:
        self.functions: dict[str, Callable[[Moment], object]] = {}

    def readout(self, name: str, function: Callable[[Moment], object] | None = None) -> None:
        """Without a function, it removes the readout."""
        if function is None:
            self.functions.pop(name, None)
        elif name not in self.functions and len(self.functions) >= MAX_READOUTS:
            raise ValueError(f"{MAX_READOUTS} readouts at most: remove one with readout(name).")
        else:
            self.functions[name] = function

    def read(self, moment: Moment, seconds: float) -> str:
        """One that fails is removed, so that it complains only once."""
        told = []
        for name, function in list(self.functions.items()):
            try:
                with (
                    time_limit(seconds / len(self.functions)),
                    redirect_stdout(io.StringIO()) as printed,
                ):
                    value = function(moment)
                    words = printed.getvalue().strip() if value is None else str(value)
            except (Exception, OutOfTime) as error:
                self.functions.pop(name, None)
                words = f"removed, after {type(error).__name__}: {error}"
            if words:
                told.append(f"{name}: {words}"[:MAX_CHARACTERS])
        return "; ".join(told)
