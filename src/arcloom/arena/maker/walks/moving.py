"""Mechanics that change how bodies move."""

import numpy as np

from arcloom.arena.maker.sprites import inked, kind, over, padded, shape, sprite
from arcloom.arena.maker.walks.layouts import around, distances
from arcloom.arena.maker.walks.mechanic import Mechanic, Script
from arcloom.arena.maker.walks.room import NoRoom, Room
from arcloom.arena.rules.model import HEADINGS, TINT


class Sliding(Mechanic):
    """Bodies slide until something stops them: everywhere, or on patches of ice."""

    def __init__(self, script: Script) -> None:
        self.everywhere = script.mechanics[0] == "sliding" and script.rng.random() < 0.7
        if self.everywhere:
            script.motion = script.motion.replace("move", "slide")
        else:
            ice = sprite("square", script.cell, script.style.ink(), "glint", script.style.accent)
            script.kinds.append(kind("ice fixed", ice))
            script.hero.append("on enter ice: wait; move(dx, dy)  # proof sliding")

    def furnish(self, room: Room, amount: int) -> None:
        for _ in range(0 if self.everywhere else amount + 1):
            patch = distances(room.cells - room.taken, room.spot())
            for cell in list(patch)[: len(room.cells) // 8]:
                room.put("ice", cell)


class Gravity(Mechanic):
    """Bodies fall. They climb ladders, or up and down choose which way things fall."""

    def __init__(self, script: Script) -> None:
        self.flips = script.rng.random() < 0.5
        script.faces = False
        script.kinds.append("counter down=1")
        falls = "free(me, 0, down)"
        if self.flips:
            script.may_go.append("dx")
            script.hero.append("on go if dy: down = dy; turns = 1 - dy")
        else:
            rungs = inked(shape("rungs", script.cell), script.style.ink())
            script.kinds.append(kind("ladder fixed", rungs))
            script.may_go.append("(dy >= 0 or at(me, ladder))")
            falls += " and not at(me, ladder) and not at(me, ladder, 0, 1)"
        script.hero.append("on tick: send(fall)")
        script.hero.append(f"on fall if {falls}: wait; move(0, down); send(fall)  # proof gravity")

    def furnish(self, room: Room, amount: int) -> None:
        holes = [
            (x, y)
            for x, y in sorted(room.cells)
            if {(x, y - 1), (x, y + 1)} <= room.cells and not {(x - 1, y), (x + 1, y)} <= room.cells
        ]
        for x, y in [] if self.flips else room.rng.sample(holes, (len(holes) + 2) // 3):
            while (x, y) in room.cells - room.taken:
                room.put("ladder", (x, y))
                y += 1


class Twins(Mechanic):
    """One key moves two bodies, the second as a mirror image or the same way."""

    def __init__(self, script: Script) -> None:
        ways = [(-1, 1), (1, 1)] + [(-1, 1), (1, -1), (-1, -1)] * (
            "gravity" not in script.mechanics
        )
        self.sx, self.sy = script.rng.choice(ways)
        self.colour = script.style.ink()

    def furnish(self, room: Room, amount: int) -> None:
        cell = room.spot(room.within(4, 12))
        room.put("hero", cell, colour=self.colour, sx=self.sx, sy=self.sy)


class Crew(Mechanic):
    """A click chooses which of several bodies the keys move."""

    def __init__(self, script: Script) -> None:
        self.colours = script.style.ink(), script.style.ink()
        script.looks.append(np.where(script.looks[0] >= 0, np.int8(TINT), script.looks[0]))
        script.may_go.append("look == 0")
        script.clickable.append("hero")
        script.hero += ["on click: send(rest); look = 0", "on rest: look = 1"]

    def furnish(self, room: Room, amount: int) -> None:
        for colour in self.colours[: (amount + 1) // 2]:
            room.put("hero", room.spot(room.within(2, 9)), colour=colour, look=1)


class Line(Mechanic):
    """The body draws a line that it can't cross, and the line must pass through every bead."""

    def __init__(self, script: Script) -> None:
        side = script.cell
        inset = (side - 1) // 2 if side < 6 else side // 3
        arm = np.zeros((side, side), bool)
        arm[: side - inset, inset : side - inset] = True
        # The line leaves at the top, and comes from below, the right, nowhere or the left.
        bends = [inked(arm | np.rot90(arm, -n), script.colour) for n in (2, 1, 0, 3)]
        bead = script.style.token(side, script.style.ink(), small=True)
        script.kinds += [
            "counter pen heading came=-1",
            kind("trail solid", *bends),
            kind("bead", bead),
        ]
        script.before_going.append(
            "on go if pen and free(me, dx, dy): heading = 2 - dx if dx else 1 + dy;"
            " spawn(trail, turns=heading, look=2 if came < 0 else (heading - came) % 4);"
            " came = heading"
        )
        script.hero.append("on enter bead: other.remove")
        script.due.append("count(bead)")

    def furnish(self, room: Room, amount: int) -> None:
        room.lines.append("set pen=1")
        for _ in range(2 + amount):
            room.put("bead", room.spot(room.within(2, room.length // 2 + 2), clearance=2))


class Portals(Mechanic):
    """Stepping on a portal brings a body out of the other of its colour."""

    def __init__(self, script: Script) -> None:
        side, style = script.cell, script.style
        swirl = over(
            padded(sprite("core", side - 2, style.accent), side), sprite("hoop", side, TINT)
        )
        self.colours = style.ink(), style.ink()
        script.kinds.append(kind("portal fixed", swirl, lines="has to_x to_y"))
        script.hero.append("on enter portal: wait; x = other.to_x; y = other.to_y  # proof portals")

    def furnish(self, room: Room, amount: int) -> None:
        ring, near = room.barrier()
        room.cells -= set(ring)
        for colour in self.colours[: (amount + 1) // 2]:
            ends = room.spot(near - set(room.within(0, 2))), room.spot(room.cells - near)
            for here, there in (ends, ends[::-1]):
                x, y = room.pixel(there)
                room.put("portal", here, colour=colour, to_x=x, to_y=y)


class Currents(Mechanic):
    """Belts sweep a body along, so that they can be passed only one way."""

    def __init__(self, script: Script) -> None:
        belt = sprite("square", script.cell, script.style.ink(), "chevron", script.style.accent)
        script.kinds.append(kind("belt fixed", belt))
        script.hero.append("on enter belt: wait; move(other.fx, other.fy)  # proof currents")

    def furnish(self, room: Room, amount: int) -> None:
        free, runs = room.cells - room.taken, 0
        for _ in range(12):
            (x, y), turns = room.spot(), room.rng.randrange(4)
            dx, dy = HEADINGS[turns]
            run = [(x + n * dx, y + n * dy) for n in range(room.rng.randint(3, 5))]
            if free.issuperset(run) and runs < 2 + amount:
                runs += 1
                for cell in run[:-1]:
                    room.put("belt", cell, turns=turns)
                    free -= {
                        cell,
                        *around(cell),
                    }  # Belts that met could pass a body round for ever.
        if not runs:
            raise NoRoom
