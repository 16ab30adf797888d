"""The forms in which the page gets its data."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray
from starlette.responses import JSONResponse

# Any value outside the palette, such as a map's unseen cells, becomes a dot.
_DIGITS = b"0123456789abcdef".ljust(256, b".")


class Json(JSONResponse):
    """In ASCII, whose escapes carry the half surrogate pairs that models do write."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()


def refusal(status: int, reason: str) -> Json:
    return Json({"error": reason}, status)


def digits(cells: NDArray[np.uint8] | NDArray[np.int8]) -> str:
    """A grid as one hexadecimal digit a cell, row by row."""
    return cells.tobytes().translate(_DIGITS).decode()
