"""Keeps a model playing when it slips, repeats itself or only talks."""

from arcloom import Context
from arcloom.kit import Halt

# Replies in a row of which nothing could be used: an action is forced, and the model is given up.
FORCE_AFTER_SLIPS = 2
MAX_SLIPS = 25
# Replies without an action: a reminder after each so many, and then a forced action.
REMIND_EVERY = 12
FORCE_AFTER_IDLE = 48
# After so many forced turns in a row, turns begin with force, but for one in so many.
FORCED_TURNS = 2
FREE_TURN_EVERY = 16


class Coach:
    """`context.part(Coach)`. Call `forces` before each reply, and `review` once it is answered."""

    def __init__(self, context: Context) -> None:
        self._context, self._chat = context, context.conversation("planner")
        self._model = ""
        self._slips = self._idle = self._forced_turns = 0
        self._forcing = False
        self._asked_at: int | None = None
        """The newest step when the reply that is yet to be reviewed was asked for."""
        self._heard: set[str] = set()
        self._repeats: list[int] = []
        """The places of the replies since the last that was new."""

    def forces(self) -> bool:
        """Whether the next reply has to play an action. Gives up on a model that can't."""
        context, chat = self._context, self._chat
        if self._model != chat.model:  # It is not to blame for another's slips.
            self._model, self._slips, self._idle, self._forced_turns = chat.model, 0, 0, 0
        if self._slips >= MAX_SLIPS:
            self._slips = 0
            cause = f"The model made no usable tool call in {MAX_SLIPS} replies."
            advice = "Try --graph lean, or --fallback explorer. `arcloom doctor` tests its calls."
            raise Halt("failed", f"{cause} {advice}")
        if self._idle and self._idle % REMIND_EVERY == 0:
            chat.tell(context.prompts.render("slips/no_action", calls=self._idle))
        always = self._forced_turns >= FORCED_TURNS and self._forced_turns % FREE_TURN_EVERY != 0
        needed = always or self._slips >= FORCE_AFTER_SLIPS or self._idle >= FORCE_AFTER_IDLE
        self._forcing, self._asked_at = needed and "act" in context.tools, len(context.history)
        return self._forcing

    def review(self) -> None:
        chat, asked_at, self._asked_at = self._chat, self._asked_at, None
        if asked_at is None or not chat.outcome:
            return
        if len(self._context.history) > asked_at:
            self._forced_turns = self._forced_turns + 1 if self._forcing else 0
            self._slips = self._idle = 0
            self._heard, self._repeats = set(), []
        elif chat.outcome != "sent_back":  # A node's objection is no slip of the model's.
            if chat.outcome not in ("used", "refused"):
                chat.tell(self._context.prompts.render(f"slips/{chat.outcome}"))
            repeated = self._drop_repeats()
            self._slips = 0 if chat.outcome == "used" and not repeated else self._slips + 1
            self._idle += 1

    def forget(self) -> None:
        """After a compaction, earlier replies are no longer there to repeat."""
        self._heard, self._repeats = set(), []

    def _drop_repeats(self) -> bool:
        """Whether the last reply was said before, to the same result. A model copies its copies."""
        said = self._chat.plain
        place = next(n for n in reversed(range(len(said))) if said[n].speaker == "ai")
        reply = [(call.tool, call.arguments) for call in said[place].calls] or said[place].text
        heard = repr((reply, [answer.text for answer in said[place + 1 :]]))
        repeated = heard in self._heard
        self._heard.add(heard)
        self._repeats = [*self._repeats, place] if repeated else []
        if len(self._repeats) > 1:
            self._chat.retract(self._repeats[0], self._context.prompts.render("slips/repeated"))
            del self._repeats[1:]
        return repeated
