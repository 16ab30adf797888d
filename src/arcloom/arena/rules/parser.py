"""Reads a text of rules into a `Game`. Names are gathered first, so their order doesn't matter."""

import ast
import re

import numpy as np

from arcloom.arena.rules.effects import EVENTS, effect, settable
from arcloom.arena.rules.expressions import (
    DERIVED,
    OF_THE_TURN,
    Scope,
    expression,
    kind_named,
    size_of,
    syntax,
    unknown,
)
from arcloom.arena.rules.game import Game
from arcloom.arena.rules.levels import Sketch, build_level
from arcloom.arena.rules.model import (
    BUILT_IN,
    KEYS,
    MAX_GAUGES,
    MAX_KINDS,
    MAX_LEVELS,
    MAX_NAMES,
    MAX_NUMBER,
    MAX_SIDE,
    TINT,
    VERSION,
    Branch,
    Gauge,
    Kind,
    Rule,
    Rulebook,
    RuleError,
)
from arcloom.arena.rules.words import (
    Line,
    blaming,
    box_in,
    lines_of,
    new_name,
    numbers,
    picture_in,
    settings_in,
    words_in,
)
from arcloom.arena.types import CLICK, SIZE

KIND_FLAGS = ("fixed", "solid", "shaped", "turning")
GAUGE_STYLES = ("bar", "pips", "digits")
GAME_WORDS = ("actions", "cell", "background", "glide", "ignore", "counter")
KIND_WORDS = ("pixels", "has", "layer", "colours", "over", "within")
LEVEL_WORDS = ("|", "origin", "limit", "set", "backdrop", "place", "follow", "fog")
LATE_WORDS = ("on", "else", "mark", *GAUGE_STYLES)
WORDS = (*GAME_WORDS, *KIND_WORDS, *LEVEL_WORDS, *LATE_WORDS, "kind", "game", "level")


def parse(text: str) -> Game:
    """RuleError, with a line and a reason, for any text that isn't a game."""
    lines = lines_of(text)
    if not lines or (lines[0].word, lines[0].rest) != ("rules", str(VERSION)):
        raise RuleError(
            f"the text must begin with `rules {VERSION}`", lines[0].number if lines else 1
        )
    book, late, levels = _sections(lines[1:])
    previous: Rule | None = None
    for line, owner in late:
        with blaming(line.number):
            if line.word == "mark":
                book.marks[line.rest[0]] = [_thing(book, part) for part in line.rest[1:].split("+")]
            elif line.word in GAUGE_STYLES:
                book.gauges.append(_read_gauge(book, line))
            else:
                previous = _rule(book, line, owner, previous)
    _check_signals(book, [line for line, _ in late])
    sketches = tuple(_sketch(book, lines) for lines in levels)
    return Game(book, tuple(build_level(book, sketch) for sketch in sketches), sketches)


def parse_level(game: Game, text: str) -> Sketch:
    """One more level for a game that has been read, from its `level` line on."""
    return _sketch(game.book, lines_of(text))


def _sections(
    lines: list[Line],
) -> tuple[Rulebook, list[tuple[Line, Kind | None]], list[list[Line]]]:
    """The book with its names, the lines that use names with their kind, and each level's lines."""
    book, kind = Rulebook(), None
    late: list[tuple[Line, Kind | None]] = []
    levels: list[list[Line]] = []
    for line in lines:
        with blaming(line.number):
            if line.word == "kind":
                kind = _kind(book, line)
            elif line.word in ("game", "level"):
                kind = None
                levels += [[line]] if line.word == "level" else []
                _at_most(MAX_LEVELS, len(levels), "levels")
            elif line.word in GAME_WORDS:
                _about_game(book, line)
            elif line.word in KIND_WORDS and kind:
                _about_kind(book, kind, line)
            elif line.word in LEVEL_WORDS and levels:
                levels[-1].append(line)
            elif line.word in LATE_WORDS:
                late.append((line, kind))
                if line.word == "on":
                    book.rules.setdefault(re.split(r"[\s:,]", line.rest)[0], [])
            elif line.word in WORDS:
                header = "kind" if line.word in KIND_WORDS else "level"
                raise RuleError(f"`{line.word}` belongs under a `{header}` line")
            else:
                raise unknown("line that begins with", line.word, WORDS)
    return book, late, levels


def _check_signals(book: Rulebook, lines: list[Line]) -> None:
    """A misspelt event would otherwise be a signal that never comes."""
    sent = {name for line in lines for name in re.findall(r"\bsend\s*\(\s*(\w+)", line.rest)}
    for event, rules in book.rules.items():
        if rules and event not in EVENTS and event not in sent:
            reason = f"nothing sends `{event}`, and it is none of {', '.join(EVENTS)}"
            raise RuleError(reason, rules[0].branches[0].line)


def _at_most(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise RuleError(f"there are over {limit} {what}")


def _unused(book: Rulebook, name: str) -> str:
    taken = ("me", "other", *OF_THE_TURN, *DERIVED, *book.kinds, *book.counters, *book.properties)
    if new_name(name) in taken:
        raise RuleError(f"the name `{name}` is taken")
    return name


def _kind(book: Rulebook, line: Line) -> Kind:
    name, *flags = words_in(line.rest.rstrip(":")) or [""]
    for flag in flags:
        if flag not in KIND_FLAGS:
            raise unknown("flag", flag, KIND_FLAGS)
    kind = Kind(_unused(book, name), len(book.kinds), line.number, flags=set(flags))
    kind.defaults["solid"] = int("solid" in flags)
    book.kinds[name] = kind
    book.numbered.append(kind)
    if "shaped" in flags:
        book.shaped.add(kind.number)
    _at_most(MAX_KINDS, len(book.kinds), "kinds")
    return kind


def _about_game(book: Rulebook, line: Line) -> None:
    match line.word:
        case "actions":
            book.actions = tuple(sorted(_keys(words_in(line.rest) or [""])))
        case "cell":
            (book.cell,) = numbers(line.rest, 1, 1, SIZE)
        case "background":
            (book.background,) = numbers(line.rest, 1, 0, 15)
        case "glide":
            (book.glide,) = numbers(line.rest, 1, 1, 16)
        case "ignore":
            book.ignored.append(box_in(line.rest))
        case "counter":
            for name, value in settings_in(line.rest).items():
                book.counters[_unused(book, name)] = value
            _at_most(MAX_NAMES, len(book.counters), "counters")


def _about_kind(book: Rulebook, kind: Kind, line: Line) -> None:
    match line.word:
        case "pixels":
            kind.looks.append(picture_in(line.rest))
        case "layer":
            (kind.layer,) = numbers(line.rest, 1, -99, 99)
        case "colours":
            kind.colours = numbers(line.rest, None, 0, 15)
        case "over":
            (kind.over,) = numbers(line.rest, 1, 0, 15)
        case "within":
            kind.within = box_in(line.rest)
        case "has":
            for name, value in settings_in(line.rest).items():
                if name not in book.properties:
                    book.properties.append(_unused(book, name))
                settable(book, name)
                kind.defaults[name] = value
            _at_most(MAX_NAMES, len(book.properties) - len(BUILT_IN), "properties")


def _keys(names: list[str]) -> frozenset[int]:
    for name in names:
        if name not in KEYS:
            raise unknown("action", name, KEYS)
    return frozenset(KEYS[name] for name in names)


def _thing(book: Rulebook, text: str) -> tuple[Kind, dict[str, int]]:
    name, *rest = text.split() or [""]
    kind, given = kind_named(book, name), settings_in(" ".join(rest))
    for name in given:
        settable(book, name)
    return kind, given


def _rule(book: Rulebook, line: Line, kind: Kind | None, previous: Rule | None) -> Rule:
    head, colon, body = line.rest.partition(":")
    if not colon or not body.strip():
        raise RuleError("a rule is `on EVENT: EFFECTS` or `on EVENT if CONDITION: EFFECTS`")
    event, *condition = re.split(r"\bif\b", head, maxsplit=1)
    owner = kind.number if kind else None
    if line.word == "on":
        rule = _listening(book, words_in(event) or [""], kind)
    elif previous and previous.owner == owner and not event.strip():
        rule = previous
    else:
        raise RuleError("`else:` or `else if CONDITION:` must follow a rule")
    scope, effects = Scope(book, owned=kind is not None), syntax(body)
    tests = [expression(text) for text in condition]
    test = scope.truth(tests[0]) if tests else None
    rule.branches.append(Branch(line.number, test, tuple(effect(scope, e) for e in effects)))
    rule.cost += sum(map(size_of, [*tests, *effects]))
    return rule


def _listening(book: Rulebook, words: list[str], kind: Kind | None) -> Rule:
    event, *details = words
    only: frozenset[int] = frozenset()
    if kind and "fixed" in kind.flags:
        raise RuleError(
            f"`{kind.name}` is fixed and owns no rules: put them under `game` or a kind"
        )
    if event in KEYS and event != "click":
        raise RuleError(f"for a key, write `on key {event}`")
    if event == "key":
        only = _keys(details) if details else frozenset(KEYS.values()) - {CLICK}
    elif event in ("hit", "enter"):
        if not kind:
            raise RuleError(f"`on {event}` belongs under the kind that moves")
        only = frozenset(kind_named(book, name).number for name in details)
    elif details:
        raise RuleError(f"expected `if` or `:` after `on {event}`")
    rule = Rule(kind.number if kind else None, only)
    book.rules.setdefault(new_name(event), []).append(rule)
    return rule


def _read_gauge(book: Rulebook, line: Line) -> Gauge:
    _at_most(MAX_GAUGES, len(book.gauges) + 1, "gauges")
    form = re.fullmatch(r"(.*)\bcolours\b(.*?)(backwards)?\s*:(.*)", line.rest)
    terms = expression(form[4]) if form else None
    if not form or not isinstance(terms, ast.Tuple) or len(terms.elts) != 2:
        raise RuleError(f"expected `{line.word} BOX colours ON OFF: VALUE, FULL`")
    on, off = numbers(form[2], 2, 0, 15)
    value, full = map(Scope(book, owned=False).number, terms.elts)
    return Gauge(line.word, box_in(form[1]), (on, off), bool(form[3]), value, full, line.number)


def _sketch(book: Rulebook, lines: list[Line]) -> Sketch:
    sketch = Sketch(lines[0].number)
    for line in lines[1:]:
        with blaming(line.number):
            _about_level(book, sketch, line)
    return sketch


def _about_level(book: Rulebook, sketch: Sketch, line: Line) -> None:
    first, *rest = words_in(line.rest) or [""]
    match line.word:
        case "|":
            if strange := set(line.rest) - {".", " ", *book.marks}:
                raise RuleError(f"there is no line `mark {min(strange)} KIND`")
            sketch.rows.append(line.rest)
        case "origin":
            x, y = numbers(line.rest, 2, 0, MAX_SIDE)
            sketch.origin = x, y
        case "limit":
            (sketch.limit,) = numbers(line.rest, 1, 0, MAX_NUMBER)
        case "set":
            sketch.counters |= settings_in(line.rest)
            if strange := set(sketch.counters) - set(book.counters):
                raise unknown("counter", min(strange), book.counters)
        case "backdrop":
            pixels = picture_in(line.rest)
            sketch.backdrop += list(np.where(pixels == TINT, np.int8(book.background), pixels))
        case "place":
            x, y = numbers(" ".join(rest[:2]), 2, -MAX_SIDE, MAX_SIDE)
            kind, given = _thing(book, " ".join([first, *rest[2:]]))
            sketch.placed.append((kind, x, y, given))
        case "follow":
            sketch.follow = kind_named(book, line.rest).number
        case "fog":
            radius, colour = numbers(" ".join(rest), 2, 0, SIZE)
            sketch.fog = kind_named(book, first).number, radius, numbers(str(colour), 1, 0, 15)[0]
