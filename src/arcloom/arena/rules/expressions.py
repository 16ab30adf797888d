"""Checks an expression, and turns it into a function of the `Turn`.

Python's parser reads the text, but Python never runs it: each allowed form becomes a closure here.
A term is a number or an actor. Truth is 1 or 0, and an actor that isn't there is None.
"""

import ast
import difflib
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from arcloom.arena.rules.model import (
    HEADINGS,
    MAX_NUMBER,
    TURNS,
    Code,
    Kind,
    Rulebook,
    RuleError,
    X,
    Y,
)
from arcloom.arena.rules.turn import Live, Turn

MAX_NESTING = 24

OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: lambda a, b: a // b if b else 0,
    ast.Mod: lambda a, b: a % b if b else 0,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
OF_THE_TURN: dict[str, Code] = {
    **{n: operator.attrgetter(n) for n in ("dx", "dy", "key", "click_x", "click_y", "steps")},
    "cell": lambda t: t.book.cell,
    "limit": lambda t: t.level.limit,
}
DERIVED: dict[str, Callable[[Turn, Live], int]] = {
    "col": lambda t, a: (a[X] - t.level.origin[0]) // t.book.cell,
    "row": lambda t, a: (a[Y] - t.level.origin[1]) // t.book.cell,
    "fx": lambda t, a: HEADINGS[a[TURNS]][0],
    "fy": lambda t, a: HEADINGS[a[TURNS]][1],
}
OF_NUMBERS: dict[str, tuple[int, Callable[..., int]]] = {
    "abs": (1, abs),
    "sign": (1, lambda n: (n > 0) - (n < 0)),
    "min": (2, min),
    "max": (2, max),
}
OF_MANY: dict[str, Callable[[Iterator[int]], int]] = {"any": any, "all": all, "sum": sum}
FUNCTIONS = (*OF_NUMBERS, *OF_MANY, "count", "at", "free", "distance", "alike")


def syntax(text: str) -> list[ast.stmt]:
    try:
        tree = ast.parse(text.strip())
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise RuleError(f"can't read `{text.strip()}`: {getattr(error, 'msg', error)}") from None
    layer: list[ast.AST] = [tree]
    for _ in range(MAX_NESTING):
        layer = [child for node in layer for child in ast.iter_child_nodes(node)]
    if layer:
        raise RuleError("this is nested too deeply: split it up")
    return tree.body


def expression(text: str) -> ast.expr:
    match syntax(text):
        case [ast.Expr(value)]:
            return value
    raise RuleError(f"`{text.strip()}` is not an expression (to compare, write ==)")


def size_of(node: ast.AST) -> int:
    return sum(isinstance(part, ast.expr) for part in ast.walk(node))


def unknown(what: str, name: str, known: Iterable[str]) -> RuleError:
    near = difflib.get_close_matches(name, list(known), 1)
    return RuleError(f"there is no {what} `{name}`" + (f": is it `{near[0]}`?" if near else ""))


def kind_named(book: Rulebook, name: str) -> Kind:
    if name not in book.kinds:
        raise unknown("kind", name, book.kinds)
    return book.kinds[name]


@dataclass(frozen=True)
class Scope:
    """`owned` is whether there is a `me`. `bound` holds the names that a `for` has given."""

    book: Rulebook
    owned: bool
    bound: tuple[str, ...] = ()

    def truth(self, node: ast.expr) -> Code:
        """Code whose value is only ever tested, so that it may be an actor."""
        return self.actor(node) if self._is_actor(node) else self.number(node)

    def _is_actor(self, node: ast.expr) -> bool:
        match node:
            case ast.Name(name):
                return name in ("me", "other", *self.bound) or name in self.book.kinds
            case ast.Call(ast.Name("at")):
                return True
        return False

    def kind(self, node: ast.expr) -> Kind:
        return kind_named(self.book, ast.unparse(node))

    def actor(self, node: ast.expr) -> Code:
        match node:
            case ast.Name("me") if not self.owned:
                raise RuleError("only a kind's rules have a `me`: name the actor, as in `hero.x`")
            case ast.Name("me" | "other" as name):
                return operator.attrgetter(name)
            case ast.Name(name) if name in self.bound:
                return lambda t: t.bound[name]
            case ast.Name():
                number = self.kind(node).number
                return lambda t: group[0] if (group := t.groups.get(number)) else None
            case ast.Call(ast.Name("at"), [who, what, *offset], []) if len(offset) in (0, 2):
                return self._at(self.actor(who), self.kind(what).number, offset)
        raise RuleError(f"`{ast.unparse(node)}` is not an actor, such as `me` or `at(me, KIND)`")

    def _at(self, who: Code, kind: int, offset: list[ast.expr]) -> Code:
        shift = list(map(self.number, offset))

        def at(t: Turn) -> Live | None:
            if not (actor := who(t)):
                return None
            x, y = actor[X], actor[Y]
            if shift:
                x, y = x + shift[0](t) * t.book.cell, y + shift[1](t) * t.book.cell
            found = t.touching(actor, x, y, kind)
            return found[0] if found else None

        return at

    def number(self, node: ast.expr) -> Code:
        if self._is_actor(node):
            text = ast.unparse(node)
            raise RuleError(f"`{text}` is an actor, not a number: take a property, as `{text}.x`")
        match node:
            case ast.Constant(int(value)) if abs(value) <= MAX_NUMBER:
                return lambda t: value
            case ast.Name(name):
                return self._named(name)
            case ast.Attribute(who, name):
                return self._property(self.actor(who), name)
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(name, arguments)
            case ast.Subscript(ast.Tuple(items) | ast.List(items), index) if items:
                table, place = list(map(self.number, items)), self.number(index)
                return lambda t: table[place(t) % len(table)](t)
        return self._operation(node)

    def _operation(self, node: ast.expr) -> Code:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                inner = self.truth(operand)
                return lambda t: not inner(t)
            case ast.UnaryOp(ast.USub(), operand):
                return self.number(ast.BinOp(ast.Constant(0), ast.Sub(), operand))
            case ast.BoolOp(_, [only]):
                return self.truth(only)
            case ast.BoolOp(joint, terms):  # In halves, so that a long chain isn't a deep one.
                halves = terms[: len(terms) // 2], terms[len(terms) // 2 :]
                a, b = (self._operation(ast.BoolOp(joint, half)) for half in halves)
                if isinstance(joint, ast.And):
                    return lambda t: bool(a(t) and b(t))
                return lambda t: bool(a(t) or b(t))
            case ast.IfExp(test, body, orelse):
                holds, a, b = self.truth(test), self.number(body), self.number(orelse)
                return lambda t: a(t) if holds(t) else b(t)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if (
                type(op) in OPERATORS
            ):
                apply, a, b = OPERATORS[type(op)], self.number(left), self.number(right)
                return lambda t: apply(a(t), b(t))
            case ast.Compare(left, [_, _, *_] as ops, rights):
                pairs = zip([left, *rights], ops, rights, strict=False)
                each: list[ast.expr] = [ast.Compare(p, [op], [q]) for p, op, q in pairs]
                return self.number(ast.BoolOp(ast.And(), each))
        raise RuleError(
            f"`{ast.unparse(node)}` is not allowed: use whole numbers up to {MAX_NUMBER:,},"
            " names, + - * // %, comparisons, and, or, not"
        )

    def _named(self, name: str) -> Code:
        if name in OF_THE_TURN:
            return OF_THE_TURN[name]
        if name in self.book.counters:
            index = list(self.book.counters).index(name)
            return lambda t: t.counters[index]
        if self.owned and name in self.book.properties:
            index = self.book.properties.index(name)
            return lambda t: t.me[index]
        if name in self.book.properties or name in DERIVED:
            return self._property(self.actor(ast.Name("me")), name)
        book = self.book
        raise unknown("name", name, [*OF_THE_TURN, *book.counters, *book.properties, *book.kinds])

    def _property(self, who: Code, name: str) -> Code:
        if name in DERIVED:
            derive = DERIVED[name]
            return lambda t: derive(t, actor) if (actor := who(t)) else 0
        if name not in self.book.properties:
            raise unknown("property", name, [*self.book.properties, *DERIVED])
        index = self.book.properties.index(name)
        return lambda t: actor[index] if (actor := who(t)) else 0

    def _call(self, name: str, arguments: list[ast.expr]) -> Code:
        match name, arguments:
            case _, [ast.GeneratorExp(term, [loop])] if name in OF_MANY:
                return self._over(name, term, loop)
            case _ if name in OF_NUMBERS and len(arguments) == OF_NUMBERS[name][0]:
                function, terms = OF_NUMBERS[name][1], list(map(self.number, arguments))
                return lambda t: function(*[term(t) for term in terms])
            case "count", [what]:
                kind = self.kind(what).number
                return lambda t: len(t.groups.get(kind, ()))
            case "free", [who, across, down]:
                one, dx, dy = self.actor(who), self.number(across), self.number(down)
                return lambda t: bool(actor := one(t)) and t.free(actor, dx(t), dy(t))
            case "distance" | "alike", [who, whom]:
                one, two = self.actor(who), self.actor(whom)
                measure = Turn.alike if name == "alike" else _distance
                return lambda t: measure(t, a, b) if (a := one(t)) and (b := two(t)) else 0
        if name in FUNCTIONS:
            raise RuleError(f"`{name}` has the wrong arguments")
        raise unknown("function", name, FUNCTIONS)

    def _over(self, name: str, term: ast.expr, loop: ast.comprehension) -> Code:
        if not isinstance(loop.target, ast.Name) or self._is_actor(loop.target):
            raise RuleError("`for` needs one new name, as in `for c in crate`")
        variable, kind = loop.target.id, self.kind(loop.iter).number
        inner = replace(self, bound=(*self.bound, variable))
        value = inner.number(term) if name == "sum" else inner.truth(term)
        test = inner._operation(ast.BoolOp(ast.And(), loop.ifs)) if loop.ifs else None
        gather, cost = OF_MANY[name], size_of(term) + size_of(loop)

        def values(t: Turn) -> Iterator[Any]:
            group = t.groups.get(kind, ())
            t.spend(cost * len(group))
            for t.bound[variable] in group:
                if test is None or test(t):
                    yield value(t)

        return lambda t: gather(values(t))


def _distance(turn: Turn, one: Live, other: Live) -> int:
    return (abs(one[X] - other[X]) + abs(one[Y] - other[Y])) // turn.book.cell
