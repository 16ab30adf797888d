"""The tile model's goals and rules in words. A rule is told only where no example is against it."""

from collections.abc import Iterator

from arcloom.arena.types import ACTION_NAMES
from arcloom.explorer.tiles.avatar import Steering
from arcloom.explorer.tiles.goals import Goal
from arcloom.explorer.tiles.kinds import Kinds
from arcloom.explorer.tiles.model import Model
from arcloom.explorer.tiles.rules import ONWARD
from arcloom.explorer.tiles.state import STEPS
from arcloom.explorer.tiles.tree import Example
from arcloom.vision.words.wording import colours

WAYS = dict(zip(STEPS.values(), ("up", "down", "left", "right"), strict=True))


def name(kinds: Kinds, kind: int) -> str:
    """Two kinds may have the same colours, so a thing's size is given too."""
    pattern = kinds.patterns[kind]
    if not kinds.special[kind]:
        return f"{colours(pattern.colours[:1])} ground"
    size = f" of {len(pattern.marks)} cells" if len(pattern.marks) > 1 else ""
    return f"{colours(pattern.colours[:2])} thing{size}"


def goal(kinds: Kinds, wanted: Goal) -> str:
    parts = [f"cover or clear every {name(kinds, kind)}" for kind in sorted(wanted.cleared)]
    parts += [f"stand on the {name(kinds, kind)}" for kind in dict.fromkeys(wanted.under)]
    if wanted.key:
        parts.append(f"press {ACTION_NAMES[wanted.key]}")
    return ", and ".join(dict.fromkeys(parts))


def steering(found: Steering, keys: list[int]) -> str:
    """`keys` are those that the avatar has obeyed."""
    body = f"the avatar, which has {colours([found.colour])} in it, one tile"
    if found.points:
        return f"A click beside it moves {body} that way."
    buttons = {key: "a click at {},{}".format(*thing.point) for key, thing in found.buttons.items()}
    ways = (f"{WAYS[STEPS[key]]} with {buttons.get(key, ACTION_NAMES[key])}" for key in keys)
    return f"You move {body} {', '.join(ways)}."


def rules(model: Model) -> Iterator[tuple[str, list[Example]]]:
    """Each with its examples. Those that say most come first."""
    kinds, trees = model.kinds, model.rules.trees
    for rule in sorted(trees, key=lambda r: isinstance(r, int) and not kinds.special[r]):
        examples = list(trees[rule].examples)
        kind = rule if isinstance(rule, int) else rule[1]
        if not kinds.patterns[kind].colours or kinds.tops[kind] != kind:
            continue
        if isinstance(rule, int):
            if verb := _walking(model, kind, examples):
                yield f"The {name(kinds, kind)} {verb}.", examples
        elif taken := [e for e in examples if e.outcome.look is not None]:
            yield (
                f"ACTION5 {rule[0]} the {name(kinds, kind)} can change the avatar's look.",
                taken,
            )


def _walking(model: Model, kind: int, examples: list[Example]) -> str:
    outcomes, drift = [example.outcome for example in examples], model.rules.drifts[kind]
    if all(outcome.dies for outcome in outcomes):
        return "is deadly to walk into"
    if not any(outcome.moves or outcome.changes or outcome.dies for outcome in outcomes):
        return "has stopped the avatar each time"
    if kind in model.pushed():
        return "can be pushed"
    if not all(outcome.moves for outcome in outcomes):
        return "stops the avatar only sometimes" if model.kinds.special[kind] else ""
    if drift:
        return (
            "lets the avatar slide on" if drift == ONWARD else f"lets the avatar fall {WAYS[drift]}"
        )
    if all(outcome.look is not None for outcome in outcomes):
        return "changes the avatar's look when walked on"
    if all(outcome.changes == ((1, model.rules.floor),) for outcome in outcomes):
        return "vanishes when walked on"
    return ""
