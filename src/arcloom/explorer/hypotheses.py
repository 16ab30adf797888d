"""The explorer's hypotheses in words, for the journal and the planner."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from arcloom.arena.types import ACTION_NAMES, CLICK
from arcloom.explorer.brain import Explorer
from arcloom.explorer.node import Tally
from arcloom.explorer.rules.motion import ARROWS
from arcloom.explorer.rules.terrain import EDGE, Encounter
from arcloom.explorer.search.backtrack import UNLIMITED
from arcloom.explorer.thresholds import LINES_A_CAUSE, MAX_UNTRIED, MET, SOUND, TABLE_LINES
from arcloom.explorer.words import aim, ground
from arcloom.vision.objects.cells import union
from arcloom.vision.pictures.palette import COLOUR_NAMES
from arcloom.vision.words.wording import area, at_most, colours, portrait


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """`claim` keeps its wording while the evidence grows. `step` is the latest that bears on it."""

    claim: str
    held: int
    missed: int
    step: int
    needs: int = SOUND
    cause: str = ""
    """The key or click, if it moves or repaints something."""

    @property
    def sound(self) -> bool:
        return self.held >= self.needs * (1 + self.missed)

    def __str__(self) -> str:
        return f"{self.claim} It held {self.held} of {self.held + self.missed} times."


def hypotheses(brain: Explorer) -> list[Hypothesis]:
    """One for each claim. Those that say most come first."""
    found = [*_limits(brain), *_endings(brain), *_keys(brain), *_ground(brain), *_clicks(brain)]
    return list({hypothesis.claim: hypothesis for hypothesis in found}.values())


def table(brain: Explorer) -> list[str]:
    """For the planner: the sound hypotheses, then the promising ones, and what is untried."""
    likely = [found for found in hypotheses(brain) if found.held > SOUND * found.missed]
    likely.sort(key=lambda found: not found.sound)
    told: Counter[str] = Counter()
    lines = []
    for found in likely:
        told[found.cause] += 1
        if not found.cause or told[found.cause] <= LINES_A_CAUSE:
            lines.append(found.claim)
    return [*lines[:TABLE_LINES], *untried(brain)]


def untried(brain: Explorer) -> list[str]:
    """One line on the keys never pressed and the kinds of thing here never clicked, if any."""
    offered = brain.last.step.observation.available
    names = [ACTION_NAMES[id_] for id_ in offered if id_ not in (0, CLICK, *brain.played)]
    if CLICK in offered:
        clicked = set(map(portrait, brain.forecaster.clicked.values()))
        things = sorted(brain.last.things, key=lambda thing: (thing.backdrop, -thing.size))
        new = [words for words in dict.fromkeys(map(portrait, things)) if words not in clicked]
        names += at_most(MAX_UNTRIED, [f"a click on {words}" for words in new], "kinds of thing")
    return [f"Never tried in this game: {', '.join(names)}."] if names else []


def _endings(brain: Explorer) -> Iterator[Hypothesis]:
    for name, support in brain.proven.items():
        if support.closeness >= MET:
            yield Hypothesis(f"One way to win may be to {aim(name)}.", 1, 0, support.step, needs=1)
    if (routine := brain.rota.proven) and routine.chores:
        yield Hypothesis(f"One way to win may be to {routine}.", 1, 0, brain.rota.won_at, needs=1)
    for situation, tally in brain.forecaster.tallies.items():
        if isinstance(situation, Encounter) and 2 * tally.deaths > tally.tries:
            claim = f"Moving the {COLOUR_NAMES[situation.mover]} thing into "
            claim += f"{ground(situation.ahead)} ends the game."
            yield Hypothesis(claim, tally.deaths, tally.tries - tally.deaths, tally.step, needs=1)


def _limits(brain: Explorer) -> Iterator[Hypothesis]:
    if brain.timer.life < UNLIMITED:
        claim = "An attempt ends after a limited number of actions."
        yield Hypothesis(claim, 1, 0, brain.timer.step, needs=1)


def _keys(brain: Explorer) -> Iterator[Hypothesis]:
    forecaster = brain.forecaster
    for key in (key for key in forecaster.offered if key != CLICK):
        name = ACTION_NAMES[key]
        yield from _shifts(name, key, brain)
        yield from _repaints(name, key, brain, located=True)
        tally = forecaster.tallies.get(key)
        if tally and tally.noops == tally.tries > 0 and not forecaster.motion.shifts.get(key):
            yield Hypothesis(f"{name} has changed nothing so far.", tally.tries, 0, tally.step)


def _ground(brain: Explorer) -> Iterator[Hypothesis]:
    """Only for what the keys move. A click that moves nothing has seldom met a wall."""
    motion, credits = brain.forecaster.motion, brain.witness.credits
    steered = {s.build[0] for key in ARROWS for s in motion.shifts.get(key, ()) if credits(key, s)}
    for (mover, colour), passage in motion.terrain.walls.items():
        if mover in steered and colour not in (EDGE, mover):
            claim = f"The {COLOUR_NAMES[mover]} thing is stopped by {COLOUR_NAMES[colour]}."
            yield Hypothesis(claim, passage.stopped, passage.passed, passage.step, needs=2)


def _clicks(brain: Explorer) -> Iterator[Hypothesis]:
    """What a click does to the thing itself is told once, for its whole kind."""
    forecaster, live = brain.forecaster, set()
    for spot, thing in forecaster.live.items():
        live.add(words := portrait(thing))
        click = f"A click on the {words} at {thing.x},{thing.y}"
        yield from _shifts(click, spot, brain)
        repaints = forecaster.repaints.known.get(spot, [])
        if all(cells & ~thing.box.cells == 0 for r in repaints for _, cells in r.before):
            yield from _repaints(f"A click on a {words}", spot, brain, located=False)
        else:
            yield from _repaints(click, spot, brain, located=True)
    tallies: dict[str, list[Tally]] = defaultdict(list)
    for kind, thing in forecaster.clicked.items():
        words = portrait(thing)
        yield from _repaints(f"A click on a {words}", ("kind", kind), brain, located=False)
        tallies[words] += filter(None, [forecaster.tallies.get(("kind", kind))])
    for words, some in tallies.items():
        if some and words not in live and all(t.noops == t.tries > 0 for t in some):
            tries, step = sum(t.tries for t in some), max(t.step for t in some)
            yield Hypothesis(f"A click on a {words} has changed nothing so far.", tries, 0, step)


def _shifts(cause: str, control: Hashable, brain: Explorer) -> Iterator[Hypothesis]:
    """The same body going another way counts as a miss, as does its going so without the key."""
    shifts, witness = brain.forecaster.motion.shifts.get(control, []), brain.witness
    for shift in (shift for shift in shifts if shift.held and witness.credits(control, shift)):
        thing = f"the {COLOUR_NAMES[shift.build[0]]} thing of about {shift.build[1]} cells"
        moves = f"moves {thing} by {shift.dx},{shift.dy}"
        claim = f"{cause} {moves if shift.dx or shift.dy else f'turns {thing}'}."
        rivals = sum(other.held for other in shifts if other.build == shift.build) - shift.held
        missed = max(shift.missed, rivals, witness.otherwise(control, shift))
        yield Hypothesis(claim, shift.held, missed, shift.step, cause=cause)


def _repaints(
    cause: str, control: Hashable, brain: Explorer, *, located: bool
) -> Iterator[Hypothesis]:
    """Any change at all is a repaint, so one is told only once it has come again."""
    for repaint in brain.forecaster.repaints.known.get(control, []):
        if repaint.held < 2 or (located and not brain.witness.credits(control, repaint)):
            continue
        old, new = (colours(c for c, _ in layers) for layers in (repaint.before, repaint.after))
        change = f"redraws {old}" if old == new else f"turns {old} into {new}"
        where = f" ({area(union(cells for _, cells in repaint.before))})" if located else ""
        claim = f"{cause} {change}{where}."
        missed = max(repaint.missed, brain.witness.otherwise(control, repaint))
        yield Hypothesis(claim, repaint.held, missed, repaint.step, cause=cause)
