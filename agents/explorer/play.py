"""Connects the brain to a game: bursts of play through the gate, and notes for the journal."""

from agents.explorer.brain import Explorer
from agents.explorer.findings import findings, untried
from arena.types import Action
from memory.events import Hinted
from tools.context import Context

# The planner's table stays short, since it is sent again whenever it changes.
TABLE_LINES = 12


class Player:
    """The one brain of a game, which follows the history whoever plays."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._brain = Explorer(context.seed)
        self._learnt = 0
        self._written: set[str] = set()
        # Choices draw on the seed, so a resumed run makes the logged ones again to stay in step.
        for record in context.log.records():
            if record.by == "explorer":
                self._learn_up_to(record.index)
                self._brain.choose()

    @property
    def brain(self) -> Explorer:
        """Up to date with every step so far."""
        self._learn_up_to(len(self._context.history))
        return self._brain

    def write_journal(self) -> None:
        for finding in findings(self.brain):
            if finding.sound and finding.claim not in self._written:
                self._written.add(finding.claim)
                self._context.journal.write(
                    str(finding),
                    author="explorer",
                    step=finding.step,
                    status="verified",
                    key=finding.claim,
                )

    def _learn_up_to(self, stop: int) -> None:
        for index in range(self._learnt, stop):
            self._brain.learn(self._context.history.percept(index))
        self._learnt = stop


def explore(context: Context, actions: int) -> int:
    """Play up to `actions`, fewer if a level is won or the game ends. Returns how many."""
    player, barred = context.part(Player), barred_actions(context)
    first = len(context.history)
    try:
        for _ in range(actions):
            context.gate.check_over()
            context.gate.play([player.brain.choose(barred)], by="explorer", allow_noops=True)
            if context.history.latest.level_won:
                break
    finally:
        player.write_journal()
    return len(context.history) - first


def knowledge(context: Context) -> list[str]:
    """What each action is known to do, and what hasn't been tried."""
    brain = context.part(Player).brain
    return [*(finding.claim for finding in findings(brain)[:TABLE_LINES]), *untried(brain)]


def barred_actions(context: Context) -> frozenset[Action]:
    """What people have barred, as `ACTION3` or `ACTION6 12,40`, and not freed since."""
    barred = set()
    for logged in context.log.events(Hinted):
        if logged.event.bar:
            barred.add(_action(logged.event.bar))
        if logged.event.unbar:
            barred.discard(_action(logged.event.unbar))
    return frozenset(barred)


def _action(text: str) -> Action:
    name, *point = text.replace(",", " ").split()
    return Action.named(name, *map(int, point))
