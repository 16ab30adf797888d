"""Mechanics that stand in the way."""

from arcloom.arena.maker.sprites import creature, kind, sprite
from arcloom.arena.maker.walks.layouts import distances
from arcloom.arena.maker.walks.mechanic import Mechanic, Script
from arcloom.arena.maker.walks.room import Room
from arcloom.arena.rules.model import HEADINGS, TINT


class Switches(Mechanic):
    """Doors open to a key of their colour, or toggle with a lever that is stepped on or clicked."""

    def __init__(self, script: Script) -> None:
        rng, style, side = script.rng, script.style, script.cell
        self.colours = style.ink(), style.ink()
        self.variant = rng.choice(["key", "lever"] + ["clicked"] * (script.control == "keys"))
        shut = sprite("square", side, TINT, rng.choice(("bars", "checks", "core")), style.accent)
        toggle = "on flip if colour == other.colour: solid = not solid; look = not solid"
        script.kinds.append(kind("door solid", shut, sprite("corners", side, TINT), lines=toggle))
        script.hero.append("on enter door: other.look = 1  # proof switches")
        token = style.token(side, TINT, small=self.variant != "clicked")
        if self.variant == "clicked":
            rules = "on click: look = 1 - look; send(flip)"
            script.clickable.append("switch")
        else:
            after = "remove" if self.variant == "key" else "look = 1 - look"
            rules = f"has pressed\non press if pressed: pressed = 0; send(flip); {after}"
            script.hero.append("on enter switch: other.pressed = 1; send(press)")
        thrown = token.copy()
        thrown[: side // 2][token[: side // 2] >= 0] = style.accent
        script.kinds.append(kind("switch", token, thrown, lines=rules))

    def furnish(self, room: Room, amount: int) -> None:
        for colour in self.colours[: 1 + (amount > 1)]:
            doors, near = room.gateway()
            # A clicked lever would be no obstacle, unless opening one door shut the next.
            opposed = self.variant == "clicked" and colour != self.colours[0]
            for cell in doors:
                if opposed:
                    room.put("door", cell, colour=self.colours[0], solid=0, look=1)
                else:
                    room.put("door", cell, colour=colour)
            if not opposed:
                room.put("switch", room.spot(near - set(room.within(0, 1))), colour=colour)


class Patrols(Mechanic):
    """Guards kill at a touch. They pace to and fro, follow the walls, or hunt at half speed."""

    def __init__(self, script: Script) -> None:
        rng, style = script.rng, script.style
        self.variant = rng.choice(("pace", "pace", "circle", "hunt"))
        body = creature(rng, script.cell, style.accent)
        alert = body.copy()
        alert[body == style.accent] = script.colour
        rules = [f"has colour={style.ink()} beat", "on hit hero: x = other.x; y = other.y; lose"]
        if self.variant == "hunt":
            rules += [
                "on tick: beat = 1 - beat",
                "on tick if beat and abs(hero.x - x) > abs(hero.y - y): face(sign(hero.x - x), 0)",
                "else if beat: face(0, sign(hero.y - y))",
                "else: move(fx, fy)",
            ]
        else:
            rules += [
                f"on hit: turn({2 if self.variant == 'pace' else 1})",
                "on tick: move(fx, fy)",
            ]
        rules += ["on tick if distance(me, hero) <= 2: look = 1  # proof patrols", "else: look = 0"]
        script.kinds.append(kind("guard", body, alert, layer=4, lines="\n".join(rules)))
        script.hero.append("on enter guard: lose")

    def furnish(self, room: Room, amount: int) -> None:
        for _ in range(1 + (amount > 2) if self.variant == "hunt" else amount + 1):
            x, y = cell = room.spot(room.within(4, room.length), clearance=2)
            ways = [n for n, (dx, dy) in enumerate(HEADINGS) if (x + dx, y + dy) in room.cells]
            level = [n for n in ways if n % 2 and room.perches]
            room.put("guard", cell, turns=room.rng.choice(level or ways))


class Resource(Mechanic):
    """Fuel runs down and cans refill it; or a gate takes as many coins as it shows."""

    def __init__(self, script: Script) -> None:
        rng, style, side = script.rng, script.style, script.cell
        self.fuel, colour = rng.random() < 0.55, style.ink()
        script.kinds += ["counter stock capacity", kind("supply", style.token(side, colour, True))]
        style.gauge(
            rng.choice(("pips", "digits", "short" if self.fuel else "pips")),
            "stock, capacity",
            colour,
        )
        if self.fuel:
            script.before_going.append("on go if capacity: stock -= 1")
            script.hero.append("on enter supply: other.remove; stock = capacity  # proof resource")
            script.last.append("on tick if capacity and stock <= 0: lose")
            return
        gates = [sprite("square", side, style.accent) for _ in range(5)]
        for price, gate in enumerate(gates):
            for y, x in ((0, 0), (2, 2), (0, 2), (2, 0))[:price]:
                gate[y + (side - 2) // 2, x + (side - 2) // 2] = colour
        script.kinds.append(kind("toll solid", *gates))
        script.hero.append("on enter supply: other.remove; stock += 1")
        script.hero.append(
            "on hit toll if stock >= other.look:"
            " stock -= other.look; other.remove  # proof resource"
        )

    def furnish(self, room: Room, amount: int) -> None:
        if self.fuel:
            tank = min(room.length * 3 // 5, 14)
            room.least = max(room.least, tank + 2)
            room.lines.append(f"set stock={tank} capacity={tank}")
            last = room.start
            for _ in range(amount + 1):
                far = distances(room.cells, last)
                last = room.spot(c for c in far if tank // 2 <= far[c] < tank)
                room.put("supply", last)
            return
        gates, near = room.gateway()
        room.lines.append(f"set capacity={amount + 2}")
        for cell in gates:
            room.put("toll", cell, look=amount + 1)
        for _ in range(amount + 2):
            room.put("supply", room.spot(near))


class Hazards(Mechanic):
    """Some ground kills."""

    def __init__(self, script: Script) -> None:
        style = script.style
        detail = script.rng.choice(("checks", "saltire", "dashes"))
        # With floor showing through it, it would pass for something to pick up.
        lava = sprite("square", script.cell, style.ink(), detail, style.accent)
        script.kinds.append(kind("lava fixed", lava))
        script.hero.append("on enter lava: wait; hidden = 1; wait; hidden = 0; lose")

    def furnish(self, room: Room, amount: int) -> None:
        for _ in range(amount + 2):
            pool = distances(room.cells - room.taken, room.spot(room.within(2, 99), clearance=3))
            for cell in list(pool)[: room.rng.randint(1, 3)]:
                room.put("lava", cell)


class View(Mechanic):
    """Only part of the map shows: the view scrolls, or a lamp lights the body's surroundings."""

    def __init__(self, script: Script) -> None:
        has_panel = script.control == "buttons" or "ordering" in script.mechanics
        self.scrolls = not (has_panel or script.clickable) and script.control == "keys"
        self.scrolls &= script.rng.random() < 0.9
        dark = script.rng.choice([c for c in (4, 5, script.style.wall) if c != script.style.floor])
        self.fog = f"fog hero {script.cell * 2 + 9} {dark}"

    def furnish(self, room: Room, amount: int) -> None:
        room.lines.append("follow hero" if self.scrolls else self.fog)
