"""How many tokens a conversation takes. Some servers count too few, or none at all."""

from collections.abc import Sequence
from dataclasses import dataclass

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
# tokens, is of a prompt that the server has cut.
MOST_CHARACTERS_PER_TOKEN = 5
STALLED_TOKENS = 200


@dataclass
class Size:
    pictures: int = 0
    replies: int = 0
    grown: int = 0
    """The estimate for the first reply and all since: what a compaction could save."""
    _estimate: int = 0
    """Without the reasoning of replies that the server has counted, since it may drop that."""
    _counted: int = 0
    """The server's last count, and an estimate for what has been added since."""
    _last: tuple[int, int] = (0, 0)
    """The server's counts of the last prompt and of its reply."""
    _peak: tuple[int, int] = (0, 0)
    """The server's highest count, and the estimate that it was for."""

    def add(self, message: BaseMessage, plain: Message) -> None:
        text = len(plain.words) // CHARACTERS_PER_TOKEN + MESSAGE_TOKENS
        whole = text + PICTURE_TOKENS * len(plain.pictures)
        self.pictures += len(plain.pictures)
        self._estimate += text
        if not isinstance(message, AIMessage):
            self._counted += whole
        elif (usage := message.usage_metadata) and usage["total_tokens"]:
            sent, (prompt, output) = usage["input_tokens"], self._last
            thought = len(plain.reasoning) // CHARACTERS_PER_TOKEN
            self._estimate -= thought
            self._counted, self._last = usage["total_tokens"], (sent, usage["output_tokens"])
            if is_cut_off(message):  # Only an excerpt is kept.
                self._counted, self._last = sent + text, (sent, 0)
            elif 0 <= sent - prompt < output:  # The prompt grew by less than the last reply.
                self._counted = sent + text - thought
        else:
            self._counted = 0
        self.replies += isinstance(message, AIMessage)
        self.grown += whole if self.replies else 0

    def tokens(self, tools: Sequence[Json], pictures: int) -> int:
        fixed = len(orjson.dumps(tools)) // CHARACTERS_PER_TOKEN + PICTURE_TOKENS * pictures
        return max(self._counted, self._estimate + fixed)

    def is_cut(self, tools: Sequence[Json], counted: int) -> bool:
        """Whether the server, having `counted` the tokens of these messages, dropped some."""
        peak, estimate = self._peak
        if counted > peak:
            self._peak = (counted, self._estimate)
        characters = self._estimate * CHARACTERS_PER_TOKEN + len(orjson.dumps(tools))
        is_low = counted * MOST_CHARACTERS_PER_TOKEN < characters
        return counted <= peak and is_low and self._estimate - estimate > STALLED_TOKENS
