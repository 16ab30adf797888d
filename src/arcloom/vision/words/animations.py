"""What an animation showed, in words."""

from itertools import pairwise

from arcloom.vision.objects.animation import Animation, Glimpse
from arcloom.vision.objects.cells import Cells, Vector, box_of, union
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.percept import Percept
from arcloom.vision.words.wording import Names, at_most, colours, label

MAX_LISTED = 6
# A shorter stretch between two bends is a wobble.
MIN_LEG = 3

type Routes = dict[int, tuple[Vector, ...]]
"""For each thing that didn't go straight, by id: its start, its bends and its end."""


def animation_lines(animation: Animation, names: Names) -> list[str]:
    """Paths, blinks and what showed only in between."""
    paths = [
        f"{label(path.thing.id, names)} ({colours(path.thing.colours)}) went "
        + " → ".join(at_most(12, [f"{x},{y}" for x, y in path.points], "bends"))
        for path in sorted(animation.paths, key=lambda path: -path.thing.size)
    ]
    glimpses = [
        f"frames {seen.first}-{seen.last} only: {_glimpse(seen)}, most in frame {seen.frame}"
        for seen in animation.glimpses()
    ]
    count = f"{len(animation.frames)} frames from 0, {len(animation.distinct)} of them new"
    return [count, *at_most(MAX_LISTED, paths, "paths"), *at_most(MAX_LISTED, glimpses, "areas")]


def routes_in(percept: Percept) -> Routes:
    animation = percept.animation
    moves = [e for e in percept.events if e.kind is Change.MOVED and not e.loop]
    if not (animation and moves) or percept.scroll or not animation.fleeting & ~_straight(percept):
        return {}
    paths = [(e.thing, animation.path(e.was).points) for e in moves if e.thing and e.was]
    return {
        thing.id: points
        for thing, points in paths
        if len(points) > 2 and points[-1] == (thing.x, thing.y) and _has_corners(points)
    }


def _straight(percept: Percept) -> Cells:
    """The cells along each move that kept to one row or column."""
    return union(_swept(event) for event in percept.events if not (event.dx and event.dy))


def _swept(event: Event) -> Cells:
    if not (event.thing and event.was):
        return 0
    return box_of(event.thing.cells | event.was.cells).grown(1).cells


def _has_corners(points: tuple[Vector, ...]) -> bool:
    """Not the stairs of a slanting line, nor the wobble of a sprite that is redrawn as it goes."""
    legs = [(abs(b[0] - a[0]), abs(b[1] - a[1])) for a, b in pairwise(points)]
    return all(min(leg) == 0 and max(leg) >= MIN_LEG for leg in legs)


def animation_mark(percept: Percept, routes: Routes) -> str:
    """Names what the settled boards don't show, unless it only lies along a move."""
    animation = percept.animation
    if animation is None or percept.scroll or percept.restarted:
        return ""
    swept = union(map(_swept, percept.events))
    for thing in (thing for thing in percept.things if thing.id in routes):
        stops = union(thing.moved(x - thing.x, y - thing.y).cells for x, y in routes[thing.id])
        swept |= box_of(stops).grown(1).cells
    glimpses = animation.glimpses(ignoring=swept)
    if not glimpses:
        return ""
    more = f" +{len(glimpses) - 1} more" if len(glimpses) > 1 else ""
    return f"{len(animation.frames)} frames, briefly {_glimpse(glimpses[0])}{more}"


def _glimpse(glimpse: Glimpse) -> str:
    blinks = f", {glimpse.times} times" if glimpse.times > 1 else ""
    if glimpse.swelled:
        return f"{colours(glimpse.colours)} growing to a peak of {glimpse.box} and back{blinks}"
    return f"{colours(glimpse.colours)} in {glimpse.box}{blinks}"
