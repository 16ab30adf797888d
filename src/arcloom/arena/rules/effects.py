"""Checks an effect, and turns it into a function of the `Turn`."""

import ast
from collections.abc import Callable

from arcloom.arena.rules.expressions import Scope, unknown
from arcloom.arena.rules.model import (
    HEADINGS,
    LOOK,
    MAX_NUMBER,
    MAX_SIDE,
    MIRRORED,
    TURNS,
    Code,
    Rulebook,
    RuleError,
    X,
    Y,
)
from arcloom.arena.rules.turn import Live, Turn

EVENTS = ("start", "key", "click", "tick", "hit", "enter")
FLAGS_OF_THE_TURN = {"win": "won", "lose": "lost", "stop": "halted"}


def checked(name: str, value: int, line: int = 0) -> int:
    """The value, if a property or counter of this name may hold it."""
    low, high = (0, MAX_SIDE) if name in ("w", "h") else (-MAX_NUMBER, MAX_NUMBER)
    if not low <= value <= high:
        raise RuleError(f"`{name}` must stay between {low:,} and {high:,}", line)
    return int(value)


def settable(book: Rulebook, name: str) -> int:
    if name not in book.properties[X:]:
        raise unknown("property that can be set called", name, book.properties[X:])
    return book.properties.index(name)


def _turn(turn: Turn, actor: Live, quarters: int) -> None:
    actor[TURNS] += quarters
    turn.book.fit(actor)


def _face(turn: Turn, actor: Live, dx: int, dy: int) -> None:
    if (dx, dy) in HEADINGS and (dx, dy) != HEADINGS[actor[TURNS]]:
        _turn(turn, actor, HEADINGS.index((dx, dy)) - actor[TURNS])


def _mirror(turn: Turn, actor: Live) -> None:
    """Left and right change places on the screen, however the actor is turned."""
    actor[MIRRORED], actor[TURNS] = int(not actor[MIRRORED]), -actor[TURNS] % 4


def _push(turn: Turn, actor: Live) -> None:
    if turn.other:
        turn.move(turn.other, turn.dx, turn.dy)


# What an actor can do, with how many numbers each takes.
DEEDS: dict[str, tuple[int, Callable[..., object]]] = {
    "move": (2, Turn.move),
    "slide": (2, Turn.slide),
    "push": (0, _push),
    "turn": (1, _turn),
    "face": (2, _face),
    "mirror": (0, _mirror),
    "remove": (0, Turn.remove),
}
EFFECTS = (*DEEDS, *FLAGS_OF_THE_TURN, "wait", "send", "spawn")


def effect(scope: Scope, node: ast.stmt) -> Code:
    match node:
        case ast.Assign([target], value):
            return _assignment(scope, target, scope.number(value))
        case ast.AugAssign(target, op, value):
            return _assignment(scope, target, scope.number(ast.BinOp(target, op, value)))
        case ast.Expr(ast.Name() | ast.Attribute() as bare):
            return _command(scope, ast.Call(bare, [], []))
        case ast.Expr(ast.Call() as call):
            return _command(scope, call)
    raise RuleError(f"`{ast.unparse(node)}` is not an effect, such as `move(1, 0)` or `x = 3`")


def _assignment(scope: Scope, target: ast.expr, value: Code) -> Code:
    match target:
        case ast.Name("dx" | "dy" as name):
            return lambda t: setattr(t, name, checked(name, value(t), t.line))
        case ast.Name(name) if name in scope.book.counters:
            index = list(scope.book.counters).index(name)
            return lambda t: t.counters.__setitem__(index, checked(name, value(t), t.line))
        case ast.Name(name):
            settable(scope.book, name)
            return _setter(scope, ast.Name("me"), name, value)
        case ast.Attribute(who, name):
            return _setter(scope, who, name, value)
    raise RuleError(f"`{ast.unparse(target)}` can't be set")


def _setter(scope: Scope, whose: ast.expr, name: str, value: Code) -> Code:
    who, index = scope.actor(whose), settable(scope.book, name)

    def assign(t: Turn) -> None:
        if actor := who(t):
            actor[index] = checked(name, value(t), t.line)
            if index in (LOOK, TURNS):
                t.book.fit(actor)

    return assign


def _command(scope: Scope, call: ast.Call) -> Code:
    match call:
        case ast.Call(ast.Name(name), [], []) if name in FLAGS_OF_THE_TURN:
            return lambda t: setattr(t, FLAGS_OF_THE_TURN[name], True)
        case ast.Call(ast.Name("wait"), [], []):
            return Turn.wait
        case ast.Call(ast.Name("send"), [ast.Name(signal)], []):
            if signal in EVENTS or signal not in scope.book.rules:
                raise RuleError(f"`send` needs a signal of your own, with a rule `on {signal}`")
            return lambda t: t.send(signal, t.me)
        case ast.Call(ast.Name("spawn"), [what], keywords):
            return _spawning(scope, what, keywords)
        case ast.Call(ast.Name(name) | ast.Attribute(_, name) as verb, arguments, keywords):
            if name not in EFFECTS:
                raise unknown("effect", name, EFFECTS)
            if name not in DEEDS or keywords or len(arguments) != DEEDS[name][0]:
                raise RuleError(f"`{name}` has the wrong arguments")
            who = scope.actor(verb.value if isinstance(verb, ast.Attribute) else ast.Name("me"))
            deed, terms = DEEDS[name][1], list(map(scope.number, arguments))
            if len(terms) == 2:
                dx, dy = terms
                return lambda t: (actor := who(t)) and deed(t, actor, dx(t), dy(t))
            return lambda t: (actor := who(t)) and deed(t, actor, *[term(t) for term in terms])
    raise RuleError(f"`{ast.unparse(call)}` is not an effect")


def _spawning(scope: Scope, what: ast.expr, keywords: list[ast.keyword]) -> Code:
    kind = scope.kind(what)
    if "fixed" in kind.flags:
        raise RuleError(f"`{kind.name}` is fixed, so it can't be spawned")
    terms = {str(keyword.arg): scope.number(keyword.value) for keyword in keywords}
    for name in terms:
        settable(scope.book, name)

    def spawn(t: Turn) -> None:
        given = {name: checked(name, term(t), t.line) for name, term in terms.items()}
        t.spawn(kind, t.me[X] if t.me else 0, t.me[Y] if t.me else 0, given)

    return spawn
