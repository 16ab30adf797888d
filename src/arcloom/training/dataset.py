"""Writes a folder that `datasets.load_dataset` opens: rows, pictures, and a card of types."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.arena.recordings import Warn
from arcloom.files import drafting
from arcloom.log.database import DamagedLog
from arcloom.records.branches import is_source
from arcloom.run.runs import Play, Run
from arcloom.training.conversations import Json
from arcloom.training.rows import Episode, PreferenceRow, SftRow, preference_row, sft_rows

ROWS: dict[str, type[BaseModel]] = {"sft": SftRow, "preferences": PreferenceRow}
# Without them, `datasets` would leave the pictures as paths, and pad the tools' schemas with nulls.
COLUMN_TYPES: dict[object, Json] = {
    str: {"dtype": "string"},
    float | None: {"dtype": "float64"},
    list[float]: {"list": "float64"},
    list[int]: {"list": "int64"},
    list[Json]: {"list": "json"},
    list[str]: {"list": "image"},
}


@dataclass(frozen=True, slots=True)
class Selection:
    """Whose conversations, and from which plays. Only levels that the role itself won count."""

    role: str = "planner"
    min_levels: int = 0
    min_efficiency: float = 0.0

    def admits(self, episode: Episode) -> bool:
        efficient = (episode.efficiency or 0.0) >= self.min_efficiency
        return efficient and len(episode.wins) >= self.min_levels


def write_dataset(
    plays: Sequence[tuple[Run, Play]], selection: Selection, folder: Path, warn: Warn
) -> list[Path]:
    """In a folder of its own inside `folder`. Returns the files of rows."""
    first, *others = dict.fromkeys(run.name for run, _ in plays)
    folder /= f"{first}{f'+{len(others)}' if others else ''}.sft"
    # `datasets` looks for a relative path in the working folder.
    images = folder.resolve() / "images"
    sound: list[tuple[Run, Play]] = []
    sft = _conversations(plays, selection, images, sound, warn)
    if not _write(folder / "sft.jsonl", sft):
        raise UserError(
            f"No play has a conversation of the {selection.role} with the levels and efficiency "
            "asked for, so there is nothing to train on."
        )
    written = ["sft"]
    if _write(pairs := folder / "preferences.jsonl", _preferences(sound, selection, images)):
        written.append("preferences")
    else:
        pairs.unlink(missing_ok=True)
        if any(play.origin for _, play in sound):
            warn("No preference pairs: no branch did better than another that replied otherwise.")
    with drafting(folder / "README.md") as draft:
        draft.write_text(_card(written), encoding="utf-8")
    return [folder / f"{name}.jsonl" for name in written]


def _conversations(
    plays: Sequence[tuple[Run, Play]],
    selection: Selection,
    images: Path,
    sound: list[tuple[Run, Play]],
    warn: Warn,
) -> Iterator[SftRow]:
    """Adds to `sound` each play whose log could be read."""
    for run, play in plays:
        try:
            with run.reading(play) as log:
                episode = Episode.read(run, play, log, selection.role)
                rows = list(sft_rows(episode, log, images)) if selection.admits(episode) else []
        except DamagedLog as damaged:
            warn(str(damaged))
            continue
        sound.append((run, play))
        yield from rows


def _preferences(
    plays: list[tuple[Run, Play]], selection: Selection, images: Path
) -> Iterator[PreferenceRow]:
    """Of the plays that part at one step, the source among them, the best against each worse."""
    families: dict[tuple[str, str, int, int], list[tuple[Run, Play]]] = {}
    for run, play in plays:
        if origin := play.origin:
            key = (origin.run, origin.play, origin.step, origin.event)
            families.setdefault(key, []).append((run, play))
    for (*_, event), branches in families.items():
        sources = [(run, play) for run, play in plays if is_source(run, play, *branches[0])]
        episodes = [_episode(run, play, selection.role) for run, play in (*branches, *sources)]
        best = max(episodes, key=lambda episode: episode.outcome)
        if selection.admits(best):
            worse = [episode for episode in episodes if episode.outcome < best.outcome]
            yield from filter(None, (preference_row(best, other, event, images) for other in worse))


def _episode(run: Run, play: Play, role: str) -> Episode:
    with run.reading(play) as log:
        return Episode.read(run, play, log, role)


def _write(path: Path, rows: Iterable[BaseModel]) -> bool:
    """With no rows, nothing is written."""
    rest = iter(rows)
    if (first := next(rest, None)) is None:
        return False
    with drafting(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        for row in chain([first], rest):
            file.write(json.dumps(row.model_dump(), ensure_ascii=False) + "\n")
    return True


def _card(names: list[str]) -> str:
    """Its header is YAML, of which JSON is a form."""
    configs = [{"config_name": n, "data_files": f"{n}.jsonl", "default": n == "sft"} for n in names]
    types = [{"config_name": name, "features": _columns(ROWS[name])} for name in names]
    header = json.dumps({"configs": configs, "dataset_info": types}, indent=1)
    return f"---\n{header}\n---\n\nConversations that a model had while playing in arcloom.\n"


def _columns(row: type[BaseModel]) -> list[Json]:
    return [
        {"name": name, **COLUMN_TYPES.get(field.annotation, {"dtype": "int64"})}
        for name, field in row.model_fields.items()
    ]
