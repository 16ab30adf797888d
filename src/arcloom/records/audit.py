"""Checks from a run's record alone that it kept the rules, and lists what its player was given."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from pydantic import BaseModel

from arcloom.journal.events import Recalled
from arcloom.log.events import Answered, GraphVersion, Hinted, Said, Sandboxed, Started
from arcloom.log.facts import Fact
from arcloom.log.game_log import GameLog
from arcloom.log.transcript import read_message
from arcloom.results import Tally
from arcloom.rewiring.spec.schema import is_reference
from arcloom.run.runs import Play, Run
from arcloom.runtime.prompts import Prompts
from arcloom.training.credit import counted, shares

PYTHON_TOOLS = ("python", "world_model", "modeller")
# A clock that is being corrected, or a resume on another machine, moves the times this much.
CLOCK_SLACK = 5.0
# Version 1 logs kept only this: the entries that could be read at the end.
TOLD = Fact[dict[str, str]]("journal told", {})


class Check(BaseModel):
    name: str
    passed: bool
    detail: str


class Input(BaseModel):
    """Something that reached the player from outside the frames, at `step` if that is known."""

    kind: str
    step: int | None = None
    text: str


class Audit(BaseModel):
    game: str
    passed: bool
    checks: list[Check]
    inputs: list[Input]


def audit(run: Run, play: Play) -> Audit:
    with run.reading(play) as log:
        actors = Tally(play).result(log, live=False).actions_by
        named = f"Played by: {shares(actors)}."
        checks = [
            _check("actors", _actor_faults(log), named),
            _check("intents", _intent_faults(log), "Each was logged before its outcome."),
            _sandbox(log),
        ]
        inputs = [*_given(run, play, log), *_code(log), *_journal(log), *_people(log, actors)]
    passed = all(check.passed for check in checks)
    return Audit(game=play.name, passed=passed, checks=checks, inputs=inputs)


def _check(name: str, faults: Iterator[str], otherwise: str) -> Check:
    found = list(faults)
    more = f" And {len(found) - 1:,} more." if found[1:] else ""
    return Check(name=name, passed=not found, detail=found[0] + more if found else otherwise)


def _actor_faults(log: GameLog) -> Iterator[str]:
    for record in log.records():
        if not record.by.strip():
            yield f"Step {record.index} has no actor."


def _intent_faults(log: GameLog) -> Iterator[str]:
    """A step's time is its intent's, and an event bears the newest step that had an outcome."""
    records = log.records()
    if records and records[0].index:
        yield "Step 0 is missing, or has no outcome."
    for before, record in pairwise(records):
        if record.index != before.index + 1:
            yield f"Step {before.index + 1} is missing, or has no outcome."
        elif record.time < before.time - CLOCK_SLACK:
            yield f"The intent of step {record.index} is older than that of the step before it."
        elif record.level != before.levels_completed:
            yield f"Step {record.index} is counted on another level than it was played on."
    intents = {record.index: record.time for record in records}
    query = "SELECT step, min(time) FROM events WHERE step > 0 GROUP BY step"
    for step, time in log.connection.execute(query).fetchall():
        if step not in intents and step > log.last():
            yield f"Events follow step {step}, which is missing."
        elif intents.get(step, time) > time + CLOCK_SLACK:
            yield f"The outcome of step {step} was known before its intent was logged."


def _sandbox(log: GameLog) -> Check:
    states = log.events(Sandboxed)
    tools: dict[str, str] = {}
    ran: Counter[str] = Counter()
    for said in log.events(Said):
        message = read_message(said.event.message)
        tools |= {call.id: call.tool for call in message.calls}
        tool = tools.get(said.event.message.get("tool_call_id", ""))
        if tool in PYTHON_TOOLS and not message.refused:
            earlier = [at.event.state for at in states if at.number < said.number]
            state = earlier[-1] if earlier else "unchecked"
            if tool == "python" or state != "off":  # With Python off, the others take only rules.
                ran[state] += 1
    if loose := ran.total() - ran["on"]:
        how = "with --sandbox unsafe" if ran["unsafe"] else "with no self-check that passed"
        detail = f"{counted(loose, 'call')} ran the model's code {how}."
    elif loose := sum(state.event.state == "unsafe" for state in states):
        detail = "The model was offered Python with --sandbox unsafe."
    elif ran:
        detail = f"It passed its self-check before {counted(ran['on'], 'call')} of Python."
    else:
        detail = "No code of a model's ran."
    return Check(name="sandbox", passed=not loose, detail=detail)


def _given(run: Run, play: Play, log: GameLog) -> Iterator[Input]:
    record = run.record
    if hints := record.settings.get("hints"):
        yield Input(kind="hints", text=hints)
    if origin := play.origin:
        text = f"Chosen from {origin.run} ({origin.play}), whose later steps could be seen."
        yield Input(kind="fork", step=origin.step, text=text)
    if log.last() > 0 and not log.latest(GraphVersion):
        yield Input(kind="outside agent", text="What it read and ran is not on record.")
    # The user's own texts are listed with the graph.
    own = {*record.graph.get("prompts", ()), *record.graph.get("prompt_files", ())}
    prompt_set = record.graph.get("prompt_set", "") if record.files else ""
    expected, hashes = Prompts(prompt_set=prompt_set).hashes(), record.prompt_hashes
    if changed := [n for n in hashes if n not in own and hashes[n] != expected.get(n)]:
        yield Input(kind="prompts", text=f"Unlike those installed here: {', '.join(changed)}")


def _code(log: GameLog) -> Iterator[Input]:
    """Each file, function and prompt of the user's, at the step from which it was in force."""
    listed: set[tuple[str, str]] = set()
    for version in log.events(GraphVersion):
        event = version.event
        for kind, text in _parts(event.spec, event.sources):
            if (kind, text) not in listed:
                listed.add((kind, text))
                yield Input(kind=kind, step=version.step, text=text)
        if event.version > 1:
            yield Input(kind="graph edit", step=version.step, text=f"{event.by}: {event.reason}")


def _parts(spec: dict[str, Any], sources: dict[str, str]) -> Iterator[tuple[str, str]]:
    for path, source in sources.items():
        digest = hashlib.sha256(source.encode(errors="replace")).hexdigest()[:12]
        yield "file", f"{path} (sha256 {digest})"
    for name, node in spec["nodes"].items():
        if node.get("prompt"):
            yield "prompt", f"node {name}: {node['prompt']}"
        elif ":" in node.get("use", ""):
            yield "node", f"{name}: {node['use']}"
    yield from (("tool", tool) for tool in spec.get("tools", ()) if ":" in tool)
    yield from ((k, spec[k]) for k in ("source", "perceiver") if is_reference(spec.get(k, "")))
    yield from (("veto", veto) for veto in spec.get("vetoes", ()))
    yield from (("prompt", f"{name}: {text}") for name, text in spec.get("prompts", {}).items())


def _journal(log: GameLog) -> Iterator[Input]:
    if earlier := max((at.event.earlier_entries for at in log.events(Started)), default=0):
        yield Input(kind="journal", text=f"Entries from elsewhere that it could read: {earlier:,}")
    told: dict[str, int | None] = dict.fromkeys(log.fact(TOLD).values())
    for recalled in log.events(Recalled):
        for line in recalled.event.entries.values():
            told.setdefault(line, recalled.step)
    yield from (Input(kind="journal", step=step, text=line) for line, step in told.items())


def _people(log: GameLog, actors: dict[str, int]) -> Iterator[Input]:
    for hint in log.events(Hinted):
        said = hint.event.model_dump(exclude_defaults=True)
        text = "; ".join(
            value if key == "text" else f"{key} {value}" for key, value in said.items()
        )
        yield Input(kind="live hint", step=hint.step, text=text)
    for answer in log.events(Answered):
        text = f"{answer.event.question} {answer.event.value}"
        yield Input(kind="answer", step=answer.step, text=text)
    for actor in ("seat", "person"):
        if actor in actors:
            yield Input(kind="seat", text=f"{counted(actors[actor], 'action')}, as {actor}")
