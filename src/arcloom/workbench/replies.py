"""The forms in which the page gets its data."""

import json
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from starlette.responses import JSONResponse

# Any value outside the palette, such as a map's unseen cells, becomes a dot.
_DIGITS = b"0123456789abcdef".ljust(256, b".")
# What messages say to a terminal or a model, and what the page has for it. The page's dialogs
# put their own fields in place of flags.
_WORDS = {
    r"`arcloom pause --step`": "the button “One turn”",
    r"`arcloom pause \S+ --continue`": "the button “Continue”",
    r"`arcloom seat start --run \S+`": "the button “Take the seat”",
    r"give --model PROVIDER:NAME, or use `arcloom graph model`": "use the button “Model…”",
    r"`arcloom graph model \S+ --role (\w+)`": r"the button “Model…” with the role \1",
    r"`graph enable` it": "press “Enable”",
    r" Reply with: arcloom answer \S+ TEXT": "",
    r"(?<=^Nothing was played\.) Step 1:": "",
    r"an `expect` on every step": "a “Prediction” with every action",
    r"`expect`": "“Prediction”",
}


class Json(JSONResponse):
    """In ASCII, whose escapes carry the half surrogate pairs that models do write."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()


def refusal(status: int, reason: str) -> Json:
    return Json({"error": for_page(reason)}, status)


def for_page(message: str) -> str:
    for pattern, words in _WORDS.items():
        message = re.sub(pattern, words, message)
    return message


def digits(cells: NDArray[np.uint8] | NDArray[np.int8]) -> str:
    """A grid as one hexadecimal digit a cell, row by row."""
    return cells.tobytes().translate(_DIGITS).decode()
