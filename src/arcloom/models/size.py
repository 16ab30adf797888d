"""How many tokens a conversation takes. Some servers count too few, or none at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import orjson
from langchain_core.messages import AIMessage, BaseMessage

from arcloom.log.transcript import Message
from arcloom.models.repair import is_cut_off
from arcloom.models.wire.arguments import Json

# Low for prose and high for grids of digits. The server's own count corrects it at each reply.
CHARACTERS_PER_TOKEN = 3
PICTURE_TOKENS = 500
MESSAGE_TOKENS = 10
# The rest of the window is room for a reply, and for a summary.
FULL_SHARE = 0.75
# A count that is this low for the text, and stands still while the text grows by so many
# characters, is of a prompt that the server has cut.
MOST_CHARACTERS_PER_TOKEN = 5
STALLED_CHARACTERS = 600


@dataclass
class Size:
    pictures: int = 0
    replies: int = 0
    grown: int = 0
    """The estimate for the first reply and all since: what a compaction could save."""
    _estimate: int = 0
    _counted: int = 0
    """The server's last count, and an estimate for what has been added since."""
    _characters: int = 0
    """Without reasoning, which some servers leave out of the prompt."""
    _peak: tuple[int, int] = (0, 0)
    """The server's highest count, and the characters that it was for."""

    @classmethod
    def of(cls, messages: Sequence[BaseMessage], plain: Sequence[Message]) -> Self:
        size = cls()
        for message, said in zip(messages, plain, strict=True):
            size.add(message, said)
        return size

    def add(self, message: BaseMessage, plain: Message) -> None:
        characters = len(plain.words)
        text = characters // CHARACTERS_PER_TOKEN + MESSAGE_TOKENS
        whole = text + PICTURE_TOKENS * len(plain.pictures)
        self.pictures += len(plain.pictures)
        self._characters += characters - len(plain.reasoning)
        self._estimate += text
        self._counted += whole
        if isinstance(message, AIMessage):
            self.replies += 1
            self._counted = 0
            if usage := message.usage_metadata:
                kept = usage["input_tokens"] + text if is_cut_off(message) else 0
                self._counted = kept or usage["total_tokens"]
        self.grown += whole if self.replies else 0

    def tokens(self, tools: Sequence[Json], pictures: int) -> int:
        fixed = len(orjson.dumps(tools)) // CHARACTERS_PER_TOKEN + PICTURE_TOKENS * pictures
        return max(self._counted, self._estimate + fixed)

    def is_cut(self, tools: Sequence[Json], counted: int) -> bool:
        """Whether the server, having `counted` the tokens of these messages, dropped some."""
        peak, characters = self._peak
        if counted > peak:
            self._peak = (counted, self._characters)
            return False
        is_low = counted * MOST_CHARACTERS_PER_TOKEN < self._characters + len(orjson.dumps(tools))
        return is_low and self._characters - characters > STALLED_CHARACTERS
