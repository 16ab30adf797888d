"""Writes a folder that `datasets.load_dataset` opens: rows, pictures, and a card of types."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryFile

from arcloom.arena.errors import UserError
from arcloom.arena.recordings import Warn
from arcloom.files import drafting
from arcloom.log.database import DamagedLog
from arcloom.records.branches import is_source
from arcloom.run.runs import Play, Run
from arcloom.runtime.model_options import ModelOptions
from arcloom.settings import Settings
from arcloom.training.conversations import Json
from arcloom.training.credit import counted
from arcloom.training.rows import Played, PreferenceRow, SftRow, preference_row, sft_rows

CARD = "README.md"
CARD_KIND = rb'---\s+\{\s+"configs": \[\s+\{\s+"config_name": "sft"'
ROWS_KIND = rb'\{"version": \d+, "(run|game_id)":'
LIMITS = [
    n for n in Settings.model_fields if n[:4] == "max_" and n not in ModelOptions.model_fields
]
# A play that was stopped, failed or is still going on may yet have won.
PLAYED_OUT = ("won", "done", "out_of_actions", "out_of_time", "out_of_budget")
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
    max_length: int | None = None
    """About how many tokens a row of conversation may take."""

    def admits(self, played: Played) -> bool:
        efficient = (played.efficiency or 0.0) >= self.min_efficiency
        return efficient and len(played.wins) >= self.min_levels


def export_dataset(
    plays: Sequence[tuple[Run, Play]], selection: Selection, out: Path, warn: Warn
) -> list[Path]:
    """In a folder of its own inside `out`. Only the same export again replaces an earlier one."""
    first, *others = dict.fromkeys(run.name for run, _ in plays)
    stem = f"{first}{f'+{len(others)}' if others else ''}"
    asked = repr((sorted((run.id, play.name) for run, play in plays), selection))
    stamp = f"Export {hashlib.sha256(asked.encode()).hexdigest()[:16]}."

    def is_free(folder: Path) -> bool:
        card = folder / CARD
        return not folder.exists() or (card.is_file() and stamp.encode() in card.read_bytes())

    names = chain([f"{stem}.sft"], (f"{stem}.{number}.sft" for number in count(2)))
    folder = next(filter(is_free, (out / name for name in names)))
    is_new = not folder.exists()
    try:
        return write_dataset(plays, selection, folder, warn, stamp)
    except BaseException:
        if is_new:
            shutil.rmtree(folder, ignore_errors=True)
        raise


def write_dataset(
    plays: Iterable[tuple[Run, Play]],
    selection: Selection,
    folder: Path,
    warn: Warn,
    stamp: str = "",
) -> list[Path]:
    """Returns the files of rows."""
    # `datasets` looks for a relative path in the working folder.
    images = folder.resolve() / "images"
    sound: list[tuple[Run, Play]] = []
    with drafting(folder / CARD, CARD_KIND) as card:
        sft = _write(
            folder / "sft.jsonl", _conversations(plays, selection, images, sound, warn), warn
        )
        if not sft:
            raise UserError(
                f"No play has a reply of the {selection.role} that was played, with the levels, "
                "efficiency and length asked for, so there is nothing to train on."
            )
        columns = {"sft": sft}
        if any(play.origin for _, play in sound):
            pairs = _write(folder / "preferences.jsonl", _pairs(sound, selection, images), warn)
            if pairs:
                columns["preferences"] = pairs
            else:
                (folder / "preferences.jsonl").unlink(missing_ok=True)
                warn("No preference pairs: no branch beat another that had the same limits.")
        card.write_text(f"{_card(folder, columns)}{stamp}\n", encoding="utf-8")
    return [folder / f"{name}.jsonl" for name in columns]


def _conversations(
    plays: Iterable[tuple[Run, Play]],
    selection: Selection,
    images: Path,
    sound: list[tuple[Run, Play]],
    warn: Warn,
) -> Iterator[SftRow]:
    """Adds to `sound` each play whose log could be read."""
    too_long, most = 0, selection.max_length
    for run, play in plays:
        try:
            with run.reading(play) as log:
                played = Played.read(run, play, log, selection.role)
                rows = list(sft_rows(played, log, images, most)) if selection.admits(played) else []
        except DamagedLog as damaged:
            warn(str(damaged))
            continue
        sound.append((run, play))
        too_long += rows.count(None)
        yield from filter(None, rows)
    if too_long:
        warn(f"Left out {counted(too_long, 'turn')} that alone would pass {most:,} tokens.")


def _pairs(
    plays: list[tuple[Run, Play]], selection: Selection, images: Path
) -> Iterator[PreferenceRow]:
    """Of the plays that part at one step under equal limits, the best against each worse."""
    families: dict[tuple[object, object, int, int], dict[tuple[str, str], tuple[Run, Play]]] = {}
    for run, play in plays:
        if origin := play.origin:
            source = [(other, one) for other, one in plays if is_source(other, one, run, play)]
            place = (source[0][0].id if source else origin.run_id or origin.run, origin.play)
            for other, one in ((run, play), *source):
                limits = tuple(map(other.record.settings.get, LIMITS))
                family = families.setdefault((place, limits, origin.step, origin.event), {})
                family[other.id, one.name] = (other, one)
    for (*_, step, event), family in families.items():
        rivals = [_played(run, play, selection.role, step) for run, play in family.values()]
        best = max(rivals, key=lambda played: played.outcome)
        for rival in rivals if selection.admits(best) else ():
            is_beaten = rival.outcome < best.outcome and rival.result.status in PLAYED_OUT
            if is_beaten and (row := preference_row(best, rival, event, images)):
                yield row


def _played(run: Run, play: Play, role: str, after: int) -> Played:
    with run.reading(play) as log:
        return Played.read(run, play, log, role, after)


def _write(path: Path, rows: Iterable[SftRow | PreferenceRow], warn: Warn) -> list[Json]:
    """Returns the columns' types. With no rows there are none, and nothing is written.

    TRL refuses `images` for a text model, and with them a batch whose `tools` differ.
    """
    tools: dict[str, Json] = {}
    offers: set[str] = set()
    has_pictures = False
    with TemporaryFile("w+", encoding="utf-8", errors="replace") as held:
        for row in rows:
            held.write(json.dumps(row.model_dump(), ensure_ascii=False) + "\n")
            tools |= {tool["function"]["name"]: tool for tool in row.tools}
            offers.add(json.dumps(row.tools))
            has_pictures |= bool(row.images)
        if not offers:
            return []
        if has_pictures and len(offers) > 1:
            warn("The plays had different tools. Rows with pictures can't, so each lists them all.")
        names = [name for name in type(row).model_fields if has_pictures or name != "images"]
        shared = {"tools": list(tools.values())} if has_pictures else {}
        held.seek(0)
        with drafting(path, ROWS_KIND) as draft, draft.open("w", encoding="utf-8") as file:
            for fields in map(json.loads, held):
                kept = {name: fields[name] for name in names} | shared
                file.write(json.dumps(kept, ensure_ascii=False) + "\n")
    kinds = {name: type(row).model_fields[name].annotation for name in names}
    return [{"name": n, **COLUMN_TYPES.get(kind, {"dtype": "int64"})} for n, kind in kinds.items()]


def _card(folder: Path, columns: dict[str, list[Json]]) -> str:
    """Its header is YAML, of which JSON is a form."""
    configs = [
        {"config_name": n, "data_files": f"{n}.jsonl", "default": n == "sft"} for n in columns
    ]
    for config in configs:
        # `datasets` knows its cached copy by this header, and would serve an earlier export's rows.
        with (folder / str(config["data_files"])).open("rb") as rows:
            config["description"] = f"sha256 {hashlib.file_digest(rows, 'sha256').hexdigest()}"
    types = [{"config_name": name, "features": features} for name, features in columns.items()]
    header = json.dumps({"configs": configs, "dataset_info": types}, indent=1)
    return f"---\n{header}\n---\n\nConversations from games played in arcloom.\n"
