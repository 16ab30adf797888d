"""One line of the doctor's report."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    """With a `warning` a run still plays, but worse or dearer than it might."""

    subject: str
    verdict: Literal["ok", "warning", "failed"]
    text: str
