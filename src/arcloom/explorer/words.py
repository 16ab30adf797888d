"""What the explorer says of each action: its purpose, and the claim that the gate grades."""

from arcloom.arena.types import SIZE, Action
from arcloom.explorer.goals.goal import Goal, Name, Relation
from arcloom.explorer.node import Candidate, Node
from arcloom.explorer.rules.terrain import EDGE
from arcloom.explorer.scene import Scene
from arcloom.runtime.gate import Move
from arcloom.vision.pictures.palette import COLOUR_NAMES
from arcloom.vision.words.wording import colours, portrait

AIMS = {
    Relation.COLOUR: "bring the {0} that moves to the {0} that stays",
    Relation.SHAPE: "bring the {0} thing onto the {1} one of the same shape",
    Relation.RARE: "bring the {0} thing to the {1}",
}


def aim(name: Name) -> str:
    relation, values = name
    if relation is Relation.COLOUR and not values:
        return "bring each thing that moves to the mark of its own colour"
    return AIMS[relation].format(*(COLOUR_NAMES[value] for value in values))


def ground(ahead: frozenset[int]) -> str:
    return "the board's edge" if EDGE in ahead else colours(sorted(ahead)) or "its own place"


def purpose(candidate: Candidate, goal: Goal | None) -> str:
    """What a plan that ends with `candidate` is for."""
    action = str(candidate.action)
    if candidate.trusted:
        test = f"reach the board forecast for {action}"
    elif candidate.strides:
        lead = candidate.strides[0]
        test = f"test whether {action} takes the {portrait(lead.body)} into "
        test += ground(lead.encounter.ahead)
    elif candidate.thing:
        x, y = candidate.action.x, candidate.action.y
        test = f"test a click on the {portrait(candidate.thing)} at {x},{y}"
    else:
        test = f"test what {action} does on this board"
    return f"{test}, to {aim(goal.name)}" if goal else test


def on_the_way(purpose: str, steps: int) -> str:
    if steps:
        return f"Go {steps} more, then {purpose}."
    return f"{purpose[0].upper()}{purpose[1:]}."


def claim(candidate: Candidate, node: Node) -> str:
    """What the hypotheses say will happen; empty where they don't say."""
    lead = candidate.strides[0] if candidate.strides else None
    if not candidate.trusted or candidate.after is None:
        walled = lead is not None and lead.passes is False and candidate.after is None
        return "noop" if walled else ""
    if lead and lead.passes and lead.end.look == lead.body.look and lead.end != lead.body:
        return "move {},{} {},{}".format(*lead.body.point, lead.shift.dx, lead.shift.dy)
    return _cell_claim(node.scene, candidate.after.scene)


def route_step(source: Node, action: Action, to: Node) -> Move:
    """With a claim that stops a batch which has gone astray."""
    return Move(action, _cell_claim(source.scene, to.scene), "Follow a known route.")


def _cell_claim(before: Scene, after: Scene) -> str:
    """About one cell that the scarcest of the changed colours gains."""
    gains = [
        (new.bit_count(), colour, gained)
        for colour, (old, new) in enumerate(zip(before, after, strict=True))
        if old != new and (gained := new & ~old)
    ]
    if not gains:
        return ""
    _, colour, gained = min(gains)
    y, x = divmod(gained.bit_length() - 1, SIZE)
    return f"cell {x},{y}={colour}"
