"""Mechanics that set a task: things to deliver, to collect or to match."""

from arcloom.arena.maker.sprites import glyphs, inked, kind, over, padded, place, shape, sprite
from arcloom.arena.maker.walks.mechanic import Mechanic, Script
from arcloom.arena.maker.walks.room import Room
from arcloom.arena.rules.drawing import ABOVE_FOG
from arcloom.arena.rules.model import TINT


class Pushing(Mechanic):
    """Crates go to sockets of their colour. They are pushed, shunted in rows, kicked or towed."""

    def __init__(self, script: Script) -> None:
        rng, style, side = script.rng, script.style, script.cell
        first = style.ink()
        self.colours = first, rng.choice((first, style.ink()))
        plain = {"sliding", "gravity", "twins", "crew"} & set(script.mechanics)
        variant = "push" if plain else rng.choice(("push", "shunt", "kick", "tow"))
        rules = ["on hit crate: push"] * (variant == "shunt")
        rules += ["on fall: slide(0, down)"] * ("gravity" in script.mechanics)
        body, detail = (
            rng.choice(("square", "disc")),
            rng.choice(("core", "saltire", "glint", "core")),
        )
        crate = sprite(body, side, TINT, detail, style.accent)
        script.kinds.append(kind("crate solid", crate, layer=2, lines="\n".join(rules)))
        script.kinds.append(kind("socket", sprite(style.frame(), side, TINT)))
        script.cargo["crate"] = "socket"
        script.hero.append(
            f"on hit crate: {'other.slide(dx, dy)' if variant == 'kick' else 'push'}"
        )
        if variant == "tow":
            script.before_going.append("has towing")
            script.before_going.append(
                "on go: towing = at(me, crate, -dx, -dy) and free(me, dx, dy)"
            )
            script.hero.append(
                "on go if towing: at(me, crate, -2 * dx, -2 * dy).move(dx, dy); towing = 0"
            )

    def furnish(self, room: Room, amount: int) -> None:
        for colour in (*self.colours, self.colours[0])[: amount + (room.length < 16)]:
            cell = room.spot(room.within(2, 8), clearance=3)
            room.put("crate", cell, colour=colour)


class Carrying(Mechanic):
    """Parcels are carried one at a time, and put down on docks of their colour."""

    def __init__(self, script: Script) -> None:
        style, side = script.style, script.cell
        self.colours = style.ink(), style.ink()
        lift = "hands = 1; {0}held = 1; {0}look = 1"
        rules = "has held\non use if held and not at(me, parcel): held = 0; look = 0; hands = 0\n"
        if script.rng.random() < 0.5:
            rules += f"else if not hands and at(me, hero): {lift.format('')}\n"
        else:
            script.hero.append(f"on enter parcel if not hands: {lift.format('other.')}")
        rules += "on tick if held: x = hero.x; y = hero.y"
        lying = padded(sprite("square" if side < 7 else "disc", side - 2, TINT), side)
        held = padded(sprite("square", 2 + (side == 7), TINT), side)
        script.kinds.append(kind("parcel", lying, held, layer=5, lines=rules))
        script.kinds.append(kind("dock", sprite(style.frame(), side, TINT)))
        script.cargo["parcel"] = "dock"
        script.wins.append("not hands")
        script.has_use = True

    def furnish(self, room: Room, amount: int) -> None:
        for colour in self.colours[: 1 + (amount > 1)]:
            room.put("parcel", room.spot(room.within(2, 7)), colour=colour)


class Transforming(Mechanic):
    """Pads turn, mirror or recolour the body's emblem, which must match the one on the exit."""

    def __init__(self, script: Script) -> None:
        rng, style, side = script.rng, script.style, script.cell
        emblem = inked(glyphs(rng, side - 2, 1, lopsided=True)[0], TINT)
        script.looks[:] = [over(padded(emblem, side), sprite("square", side, style.accent))]
        script.exit = over(padded(emblem, side), sprite(style.frame(), side, style.ink()))
        script.faces = False
        script.wins.append("hero.turns == home.turns and hero.mirrored == home.mirrored")
        first, second = script.colour, style.ink(on_accent=True)
        dye = sprite("disc", side, first)
        dye[side // 2 :][dye[side // 2 :] >= 0] = second
        pads = {
            "turner": (style.token(side, style.ink(), small=True), f"turn({rng.choice((1, -1))})"),
            "flipper": (inked(shape("hourglass", side).T, style.ink()), "mirror"),
            "dye": (dye, f"colour = {first + second} - colour"),
        }
        self.pads = ["turner", *rng.sample(["flipper", "dye"], 2)]
        for name, (picture, effect) in pads.items():
            script.kinds.append(kind(f"{name} fixed", picture))
            script.hero.append(f"on enter {name}: {effect}  # proof transforming")

    def furnish(self, room: Room, amount: int) -> None:
        for name in self.pads[:amount]:
            room.put(name, room.spot(room.within(2, 10)))


class Ordering(Mechanic):
    """Gems are taken in the order that a panel shows. A wrong one blocks, or undoes the rest."""

    def __init__(self, script: Script) -> None:
        style = script.style
        self.colours = [style.ink() for _ in range(4)]
        self.panel = style.take(6, ("top", "bottom"))
        take = "other.rank == taken: other.hidden = 1; other.solid = 0; taken += 1; send(tally)"
        if script.rng.random() < 0.5:
            header, rules = "gem solid", "has rank"
            script.hero.append(f"on hit gem if {take}")
        else:
            header, rules = "gem", "has rank\non tally: hidden = rank < taken"
            script.hero.append(f"on enter gem if {take}")
            script.hero.append("else if not other.hidden: taken = 0; send(tally)")
        gem = style.token(script.cell, TINT, small=True)
        slots = sprite("ring", 4, TINT), sprite("square", 4, TINT)
        script.kinds += ["counter taken", kind(header, gem, lines=rules)]
        script.kinds.append(
            kind("slot", *slots, layer=ABOVE_FOG, lines="on tally: look = rank < taken")
        )
        script.kinds.append(kind("shelf fixed", sprite("square", 1, style.floor)))
        script.due.append("count(gem) - taken")

    def furnish(self, room: Room, amount: int) -> None:
        colours = room.rng.sample(self.colours, min(amount + 2, 4) - (room.length < 14))
        x0, y, x1, _ = self.panel
        left = (x0 + x1 - 6 * len(colours)) // 2
        room.lines.append(place("shelf", left, y, w=6 * len(colours), h=6))
        for rank, colour in enumerate(colours):
            room.put("gem", room.spot(room.within(2, 8)), colour=colour, rank=rank)
            room.lines.append(place("slot", left + 1 + 6 * rank, y + 1, colour=colour, rank=rank))
