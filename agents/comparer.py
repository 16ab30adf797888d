"""The comparer: a model that judges the shapes that perception finds alike."""

from pydantic import BaseModel

from arcloom import Context
from arcloom.kit import board_picture, lookalikes

MAX_PAIRS = 4


class Judgement(BaseModel):
    first: int
    second: int
    match: bool
    difference: str


class Judgements(BaseModel):
    """One judgement for each pair of objects, by their ids."""

    pairs: list[Judgement]


class Comparer:
    """`context.part(Comparer)`. It is asked about a pair again only when one of the two changes."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._judged: set[tuple[int, int]] = set()

    def compare(self) -> list[str]:
        context = self._context
        alike = lookalikes(context.history.latest)[:MAX_PAIRS]
        pairs = [p for p in alike if (p.first.kind, p.second.kind) not in self._judged]
        if not pairs:
            return []
        self._judged.update((pair.first.kind, pair.second.kind) for pair in pairs)
        asked = [
            " and ".join(f"#{thing.id} at {thing.x},{thing.y}" for thing in (p.first, p.second))
            for p in pairs
        ]
        chat = context.conversation("comparer")
        chat.restart(context.prompts.render("comparer"))
        chat.tell("\n".join(asked), [board_picture(context)])
        judged = chat.ask_for(Judgements)
        return [
            f"Comparer: #{pair.first} and #{pair.second} {'match' if pair.match else 'differ'}."
            f" {pair.difference}".strip()
            for pair in (judged.pairs[:MAX_PAIRS] if judged else ())
        ]
