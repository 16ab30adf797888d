"""Percepts in words: a step, a new board, and how its things relate."""

from collections import defaultdict

from vision.bars import Bar
from vision.cells import box_of, islands, points, union
from vision.compare import Lookalike, NearMatch, lookalikes, near_matches
from vision.lines import animation_lines, step_line
from vision.percept import Percept
from vision.salience import TEXTURE, families
from vision.things import Thing
from vision.tiles import board_text, find_tiling
from vision.wording import Names, at_most, colours, label, labels, portrait

__all__ = ["animation_lines", "board_text", "lookalikes", "relations", "scene", "step_line"]

# With these, a scene stays under about 600 tokens and its relations under 300.
MAX_FAMILIES = 20
MAX_LISTED = 8
MAX_RELATIONS = 4


def scene(percept: Percept, names: Names) -> str:
    """The floors, tiles and bars, and then a line for each look, the most telling first."""
    backdrops = sorted((t for t in percept.things if t.backdrop), key=lambda t: -t.size)
    lines = []
    if backdrops:
        listed = [f"{label(t.id, names)} {colours(t.colours)} {t.box}" for t in backdrops]
        lines.append("large areas: " + "; ".join(listed))
    if tiling := find_tiling(percept.board, percept.stride):
        lines.append(f"likely tiles: {tiling.size}x{tiling.size}, one at {tiling.x},{tiling.y}")
    lines += [_bar(bar, number, len(percept.bars)) for number, bar in enumerate(percept.bars, 1)]
    if percept.origin != (0, 0):
        lines.append("the view's 0,0 is {},{} on the map".format(*percept.origin))
    looks = [_family(family, names) for family in families(percept, names)]
    return "\n".join(lines + at_most(MAX_FAMILIES, looks, "looks"))


def relations(percept: Percept, names: Names) -> list[str]:
    """A board seen before, shapes and panels that match, and things known from earlier levels."""
    lines = []
    if percept.seen_at is not None and not percept.noop:
        lines.append(f"same board as step {percept.seen_at}")
    lines += at_most(MAX_RELATIONS, _shapes(lookalikes(percept), names), "shapes that match")
    panels = [_near_match(match, percept) for match in _one_each(near_matches(percept))]
    lines += at_most(MAX_RELATIONS - 1, panels, "panels that nearly match")
    if percept.restarted and (known := _familiar(percept, names)):
        lines.append("seen on earlier levels: " + "; ".join(at_most(MAX_LISTED, known, "")))
    return lines


def _bar(bar: Bar, number: int, count: int) -> str:
    left = "" if bar.steps_left is None else f", empty in ~{bar.steps_left} actions"
    name = f"bar{number}" if count > 1 else "bar"
    return f"{name} {colours([bar.colour])} {bar.box}: {bar.value} long{left}"


def _family(things: list[Thing], names: Names) -> str:
    first = things[0]
    solid = first.size == first.box.width * first.box.height
    look = portrait(first) + ("" if solid else f" ({first.size} cells)")
    if len(things) > TEXTURE and not any(thing.id in names for thing in things):
        return f"{look}: {len(things)} of them in {box_of(union(t.cells for t in things))}"
    places = [f"{label(thing.id, names)} {thing.x},{thing.y}" for thing in things]
    return f"{look}: " + " ".join(at_most(MAX_LISTED, places, ""))


def _shapes(pairs: list[Lookalike], names: Names) -> list[str]:
    """Exact twins are left to the scene, unless they are the only two of their shape."""
    by_first: dict[Thing, dict[str, list[Thing]]] = defaultdict(lambda: defaultdict(list))
    for pair in pairs:
        ways = [str(pair.turn), f"×{pair.scale:.3g}" if pair.scale != 1 else ""]
        ways.append(f"in {colours(pair.second.colours)}" if pair.recoloured else "")
        by_first[pair.first][", ".join(filter(None, ways))].append(pair.second)
    lines = []
    for first, others in by_first.items():
        if list(others) != [""] or len(others[""]) == 1:
            told = [
                f"{labels(things, names)}{_place(things)} ({way or 'identical'})"
                for way, things in others.items()
            ]
            who = f"{label(first.id, names)} ({colours(first.colours)} {first.box})"
            lines.append(f"{who} recurs as " + "; ".join(at_most(MAX_RELATIONS, told, "")))
    return lines


def _place(things: list[Thing]) -> str:
    return f" at {things[0].x},{things[0].y}" if len(things) == 1 else ""


def _one_each(matches: list[NearMatch]) -> list[NearMatch]:
    """Each area is told once, against its closest match."""
    kept, used = [], 0
    for match in matches:
        if not (match.first.cells | match.second.cells) & used:
            kept.append(match)
            used |= match.first.cells | match.second.cells
    return kept


def _near_match(match: NearMatch, percept: Percept) -> str:
    dx, dy = match.first.x0 - match.second.x0, match.first.y0 - match.second.y0
    spots = []
    for spot in islands(match.mismatch):
        has = colours(int(percept.board[y, x]) for x, y in points(spot))
        other = colours(int(percept.board[y + dy, x + dx]) for x, y in points(spot))
        spots.append(
            f"{box_of(spot)}" + (f" ({has}, not {other})" if "+" not in has + other else "")
        )
    listed = "; ".join(at_most(MAX_RELATIONS, spots, ""))
    return f"panel {match.second} equals panel {match.first} except at {listed}"


def _familiar(percept: Percept, names: Names) -> list[str]:
    told = []
    for family in families(percept, names):
        earlier = percept.familiar.get(family[0].id)
        if earlier and (earlier in names or (family[0].size > 2 and len(family) <= TEXTURE)):
            kept_id = [thing.id for thing in family] == [earlier]
            told.append(
                labels(family, names) + ("" if kept_id else f" like {label(earlier, names)}")
            )
    return told
