"""Routes for writing a game's rules beside its replay."""

import re
from collections import Counter
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from arcloom import files
from arcloom.arena.errors import UserError
from arcloom.arena.rules import RuleError
from arcloom.arena.rules.model import KEYS, VERSION
from arcloom.journal.entries import entry_from
from arcloom.log.facts import RECORDED_GAME
from arcloom.runtime.prompts import Prompts
from arcloom.workbench.journal import TheJournal
from arcloom.workbench.library import Library, Opened, TheGame, TheLibrary
from arcloom.workbench.recordings import CONTENT
from arcloom.workbench.replies import Json, digits
from arcloom.workbench.rules_trial import Trial, try_rules
from arcloom.workbench.steps import MAX_STEP
from arcloom.worlds.rule_model.events import RulesGiven
from arcloom.worlds.sandbox.kept import KIND, Kept

# A recording may call its game anything, and a file's name holds 255 bytes.
MAX_NAME = 50

router = APIRouter(prefix="/runs/{run}/{play}/rules")


class Text(BaseModel, extra="forbid"):
    text: str


class Draft(Text):
    step: Annotated[int, Field(ge=0, le=MAX_STEP)]


@router.get("")
def beginnings(library: TheLibrary, game: TheGame) -> Json:
    """The texts to begin from. `saved` is the user's own."""
    file = _file(library, game)
    opening = next(game.log.steps(0, 1), None)
    offered = opening.observation.available if opening else ()
    actions = " ".join(name for name, number in KEYS.items() if number in offered)
    played = [given for given in game.log.events(RulesGiven) if given.event.source][-1:]
    return Json(
        {
            "name": file.stem.replace("+", " "),
            "file": str(file),
            "saved": file.read_text("utf-8-sig", "replace") if file.is_file() else None,
            "blank": f"rules {VERSION}\n" + (f"actions {actions}\n" if actions else ""),
            "played": played[0].event.source if played else None,
            "reference": Prompts().render("rules/reference"),
        }
    )


@router.put("")
def save(library: TheLibrary, game: TheGame, draft: Text) -> Json:
    files.write(_file(library, game), draft.text)
    return Json({})


@router.post("/check")
def check(game: TheGame, draft: Draft) -> Json:
    """A mistake in the text is an answer, and no refusal: most drafts have one."""
    try:
        trial = try_rules(game, draft.text, draft.step)
    except RuleError as error:
        return Json({"mistake": {"line": error.line, "reason": error.reason}})
    fired = sum((verdict.fired for verdict in trial.verdicts), Counter())
    return Json(
        {
            "level": trial.level,
            "first": trial.first,
            "last": trial.last,
            "outcomes": [verdict.outcome for verdict in trial.verdicts],
            "foresees": trial.foresees,
            "fired": {line: fired[line] for line in trial.model.lines},
            "kinds": [k.name for k in trial.model.game.book.numbered if "fixed" not in k.flags],
            "step": _one_step(trial, draft.step),
        }
    )


@router.post("/keep")
def keep(game: TheGame, journal: TheJournal, draft: Draft) -> Json:
    """Into the journal, where the planner's `recall` finds it. It replaces what was kept so."""
    try:
        trial = try_rules(game, draft.text, draft.step)
    except RuleError as error:
        raise UserError(f"The rules have a mistake: {error}.") from None
    outcomes, level = Counter(verdict.outcome for verdict in trial.verdicts), trial.level
    if outcomes["wrong"] or not trial.foresees:
        raise UserError(
            f"Rules are kept once they predict a change on level {level}, and miss none."
        )
    if outcomes.total() <= trial.last - trial.first:
        raise UserError("These rules are too slow to be checked to the end, so they weren't kept.")
    name, disguise = _game_and_disguise(game)
    if not name:
        raise UserError("This recording doesn't name its game, so the journal has no place for it.")
    common = {"game": name, "disguise": disguise, "status": "verified"}
    steps = outcomes["right"]
    model = {
        "text": f"A world model of level {level} in rules, which predicted {steps} steps.",
        "kind": KIND,
        "data": Kept(draft.text.encode(errors="replace").decode(), level).data(level),
    }
    notice = {"text": Prompts().render("python/model_kept", levels=[level])}
    for fields in (model, notice):
        id_ = sha256(f"{name}/{disguise}/{level}/{fields is model}".encode()).hexdigest()[:8]
        journal.put(entry_from({"id": id_, **common, **fields}))
    return Json({"level": level})


def _file(library: Library, game: Opened) -> Path:
    """One for all plays that one text would fit. A recording that names no game has its own."""
    parts = [re.sub(r"\W", "_", part)[:MAX_NAME] for part in _game_and_disguise(game) if part]
    return library.settings.home / "rules" / f"{'+'.join(parts) or game.log.fact(CONTENT)}.rules"


def _game_and_disguise(game: TheGame) -> tuple[str, str]:
    play = game.play
    game_id = play.game.game_id if play else game.log.fact(RECORDED_GAME) or ""
    return game_id.partition("-")[0], play.disguise.name if play and play.disguise else ""


def _one_step(trial: Trial, step: int) -> dict[str, Any] | None:
    if step - trial.first >= len(trial.verdicts):
        return None
    verdict, kinds = trial.verdicts[step - trial.first], trial.model.game.book.numbered
    actors = [] if verdict.actors is None else verdict.actors.tolist()
    return {
        "index": step,
        "outcome": verdict.outcome,
        "reason": verdict.reason,
        "line": verdict.line,
        "fired": verdict.fired,
        "drawn": None if verdict.drawn is None else digits(verdict.drawn),
        "actors": [[kinds[kind].name, *box] for kind, *box in actors],
    }
