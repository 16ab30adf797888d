"""Connects the brain to a game: bursts of play through the gate, and notes for the journal."""

from collections import defaultdict
from collections.abc import Callable

from arcloom.arena.types import CLICK, Action
from arcloom.explorer.brain import Explorer
from arcloom.explorer.dispositions import Dispositions
from arcloom.explorer.hypotheses import hypotheses, table
from arcloom.explorer.thresholds import CHOICES_REMADE, JOURNAL_ENTRIES, MAX_VETOES
from arcloom.journal.entries import Belief
from arcloom.log import events
from arcloom.runtime.context import Context
from arcloom.runtime.signals import Closed, Halt, Refusal


class Player:
    """The one brain of a game, which follows the history whoever plays."""

    def __init__(self, context: Context) -> None:
        self._context = context
        options = context.options
        dials = Dispositions(options.trust, options.alertness, options.curiosity, options.adapt)
        self._brain = Explorer(context.seed, dispositions=dials)
        self._logged: tuple[float, ...] = ()
        self._vetoed: dict[int, set[Action]] = defaultdict(set)
        """By the board's key."""
        self._learnt = 0
        self._written: set[str] = set()
        # Choices draw on the seed, so a resumed run makes the logged ones again to stay in step.
        chosen = [record.index for record in context.log.records() if record.by == "explorer"]
        for index in chosen if len(chosen) <= CHOICES_REMADE else ():
            self._learn_up_to(index)
            self._brain.choose()

    @property
    def brain(self) -> Explorer:
        """Up to date with every step so far."""
        self._learn_up_to(len(self._context.history))
        return self._brain

    def act(self, barred: frozenset[Action]) -> None:
        """Play one action. One that a veto refuses is barred on this board, and another chosen."""
        brain, board, reason = self.brain, self._context.history.latest.key, ""
        while move := brain.choose(barred | self._vetoed.get(board, set())):
            try:
                self._context.gate.play([move], by="explorer", allow_noops=True)
                return
            except Closed:
                raise
            except Refusal as veto:
                reason = f" The last was refused: {veto}"
                brain.bar_here(move.action)
                self._vetoed[board].add(move.action)
                if len(self._vetoed[board]) >= MAX_VETOES:
                    self._vetoed[board].add(Action(CLICK))
        raise Halt("stopped", f"Every action is barred. Free one, and resume the run.{reason}")

    def log_dispositions(self) -> None:
        """At first, and whenever one has moved by a tenth."""
        dials = self._brain.dispositions
        now = dials.trust, dials.alertness, dials.curiosity
        if (rounded := tuple(round(value, 1) for value in now)) != self._logged:
            self._logged = rounded
            trust, alertness, curiosity = (round(value, 2) for value in now)
            step = len(self._context.history) - 1
            self._context.log.add(
                events.Dispositions(
                    step=step, trust=trust, alertness=alertness, curiosity=curiosity
                )
            )

    def write_journal(self) -> None:
        """Write what has become sound, and take back what has since missed more than held."""
        for hypothesis in hypotheses(self.brain):
            written = hypothesis.claim in self._written
            if (
                hypothesis.missed > hypothesis.held
                if written
                else hypothesis.sound and self._has_room()
            ):
                self._written ^= {hypothesis.claim}
                standing: Belief = "verified" if hypothesis.held > 1 else "assumed"
                self._context.journal.write(
                    str(hypothesis),
                    author="explorer",
                    step=hypothesis.step,
                    status="refuted" if written else standing,
                    key=hypothesis.claim,
                )

    def _has_room(self) -> bool:
        return len(self._written) < JOURNAL_ENTRIES

    def _learn_up_to(self, stop: int) -> None:
        for index in range(self._learnt, stop):
            self._brain.learn(self._context.history.percept(index))
        self._learnt = stop


def explore(context: Context, actions: int, until: Callable[[], bool] | None = None) -> int:
    """Play up to `actions`, and return how many. A won level ends the burst, as does `until`."""
    player, barred = context.part(Player), barred_actions(context)
    first = len(context.history)
    player.log_dispositions()
    try:
        for _ in range(actions):
            context.gate.check_over()
            player.act(barred)
            if context.history.latest.level_won or (until and until()):
                break
    finally:
        player.write_journal()
    return len(context.history) - first


def knowledge(context: Context) -> list[str]:
    """What each action is known to do, and what hasn't been tried."""
    return table(context.part(Player).brain)


def barred_actions(context: Context) -> frozenset[Action]:
    """What people have barred, as `ACTION3` or `ACTION6 12,40`, and not freed since."""
    barred = set()
    for logged in context.log.events(events.Hinted):
        if logged.event.bar:
            barred.add(_action(logged.event.bar))
        if logged.event.unbar:
            barred.discard(_action(logged.event.unbar))
    return frozenset(barred)


def _action(text: str) -> Action:
    name, *point = text.replace(",", " ").split()
    return Action.named(name, *map(int, point))
