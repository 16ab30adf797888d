"""World models in the journal, one for each level, play and language."""

from typing import Any, NamedTuple

from arcloom.runtime.context import Context
from arcloom.runtime.signals import Refusal
from arcloom.worlds.sandbox.messages import Proven
from arcloom.worlds.sandbox.selfcheck import python_is_on

KIND = "world_model"
VERSION = 2


class Kept(NamedTuple):
    source: str
    from_level: int | None = None
    """The first level that rules describe. None for Python."""

    def data(self, level: int) -> dict[str, Any]:
        """Python is under `source`, and runs only in the sandbox."""
        rules = {"rules": self.source, "from_level": self.from_level}
        text = {"source": self.source} if self.from_level is None else rules
        return {"version": VERSION, "level": level, **text}


def read_kept(data: dict[str, Any]) -> tuple[int, Kept] | None:
    """With its level. Data may be imported, so it is checked."""
    match data if data.get("version") in (1, VERSION) else None:
        case {"level": int(level), "rules": str(source), "from_level": int(first)}:
            return level, Kept(source, first)
        case {"level": int(level), "source": str(source)}:
            return level, Kept(source)
    return None


def keep_model(
    context: Context, proven: Proven, author: str, from_level: int | None = None
) -> None:
    """With a line for the next run's planner, who reads observations alone."""
    journal, step = context.journal, len(context.history) - 1
    language = "" if from_level is None else " in rules"
    journal.write(
        f"A world model of level {proven.level}{language}, which predicted {proven.steps} steps.",
        author=author,
        step=step,
        status="verified",
        key=f"level {proven.level} of {journal.play}{language}",
        kind=KIND,
        data=Kept(proven.source, from_level).data(proven.level),
    )
    notice = context.prompts.render("python/model_kept", levels=sorted(dict(_models(context))))
    journal.write(notice, author=author, step=step, status="verified", key=KIND)


def recall_model(context: Context) -> Kept:
    """The model for this level, or else for the nearest before or after it."""
    models, python = _models(context), python_is_on(context)
    usable = {level: kept for level, kept in models if python or kept.from_level is not None}
    if not usable:
        why = " but in Python, which is off in this run" if models else ""
        raise Refusal(f"The journal has no world model of this game{why}.")
    level = context.history.latest.step.observation.levels_completed + 1
    return usable[min(usable, key=lambda kept: (kept > level, abs(kept - level)))]


def _models(context: Context) -> list[tuple[int, Kept]]:
    """With their levels: oldest first, and this play's last."""
    journal = context.journal
    standing = [entry for entry in journal.entries(KIND) if entry.status != "refuted"]
    standing.sort(key=lambda entry: journal.has_written(entry.id))
    return [kept for entry in standing if (kept := read_kept(entry.data))]
