"""What the kernel printed, in bounded memory."""

import re

# About 3,000 tokens in all: two whole boards in hex, and the traceback that ended the code.
HEAD_BYTES = 7_000
TAIL_BYTES = 3_000

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Output:
    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0

    def add(self, printed: bytes) -> None:
        self._kept += printed
        excess = max(0, len(self._kept) - HEAD_BYTES - TAIL_BYTES)
        del self._kept[HEAD_BYTES : HEAD_BYTES + excess]
        self._dropped += excess

    def take(self) -> str:
        """All since it was last taken."""
        kept, dropped = self._kept, self._dropped
        self._kept, self._dropped = bytearray(), 0
        if dropped:
            kept[HEAD_BYTES:HEAD_BYTES] = f"\n[{dropped:,} characters left out]\n".encode()
        return printable(kept.decode(errors="replace")).rstrip()


def printable(text: str) -> str:
    """Without the control characters that would steer a terminal."""
    return _CONTROLS.sub("", text)
