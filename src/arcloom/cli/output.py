"""Writes to the terminal. Text from users, models and servers can't act on it."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from arcloom.tables import table

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_reserved: TextIO | None = None


def plain(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def reserve_stdout(wanted: bool) -> bool:
    """From now on only `say` and `say_json` reach standard output. It is `--json`'s callback.

    Games, nodes and Ray may write to its file descriptor, so that is sent to standard error.
    """
    global _reserved
    encoding = sys.stdout.encoding
    if wanted and _reserved is None and sys.stdout is sys.__stdout__:
        _reserved = os.fdopen(os.dup(1), "w", encoding=encoding, errors="replace")
        os.dup2(2, 1)
        sys.stdout = sys.stderr
    return wanted


def say(text: str) -> None:
    print(plain(text), file=_reserved, flush=True)


def note(text: str) -> None:
    """To standard error, which keeps standard output for results."""
    print(plain(text), file=sys.stderr, flush=True)


def say_json(value: Any) -> None:
    print(json.dumps(value), file=_reserved, flush=True)


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    say(table(header, rows))
