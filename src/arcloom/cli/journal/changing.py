"""The commands that change or import entries, and take changes back."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from arcloom.arena.errors import UserError
from arcloom.cli.journal.common import (
    BY_SOURCE,
    FILTERS,
    STATUSES,
    Status,
    counted,
    offer_undo,
    opened_journal,
    say_changed,
)
from arcloom.cli.options import with_flags
from arcloom.cli.output import note, say
from arcloom.journal.curation import last_change, take_in
from arcloom.journal.entries import Filter, entry_from, filter_from
from arcloom.journal.exchange import read_entries
from arcloom.journal.journal import Journal
from arcloom.runtime.evidence import read_rule

Claim = Annotated[
    str | None,
    Option("--claim", metavar="CLAIM", help="For the gate to check, such as 'ACTION5: noop'."),
]


def add(
    text: str,
    game: Annotated[
        str | None, Option("--game", metavar="GAME", help="Shared by all games if not given.")
    ] = None,
    status: Status = "assumed",
    claim: Claim = None,
) -> None:
    """Add an entry, and print its id. Live planners hear of it at their next turn."""
    entry = entry_from({"text": text, "game": game, "status": status, "claim": _checked(claim)})
    with opened_journal() as journal:
        say(journal.put(entry).id)


@with_flags(BY_SOURCE)
def edit(
    id: Annotated[str | None, Argument(help="Or several, joined by commas.")] = None,
    text: Annotated[str | None, Argument(help="The new text.")] = None,
    status: Status = None,
    game: Annotated[str | None, Option("--game", metavar="GAME", help="Move it there.")] = None,
    shared: Annotated[bool, Option("--shared", help="Share it with all games.")] = False,
    claim: Claim = None,
    in_game: Annotated[str | None, Option(metavar="GAME", help="This game's entries.")] = None,
    with_status: Annotated[str | None, Option(metavar=STATUSES, help="Those with it.")] = None,
    **filters: Any,
) -> None:
    """Change an entry, or all that the last five flags choose. Agents can't change them after."""
    given = {"text": text, "status": status, "game": "" if shared else game}
    given["claim"] = claim and _checked(claim)
    changes = {name: value for name, value in given.items() if value is not None}
    if not changes:
        raise UserError("Give new text, --status, --game, --shared or --claim.")
    ids = id.split(",") if id else []
    filters |= {"game": in_game, "status": with_status}
    with opened_journal() as journal:
        say_changed(journal.edit(_chosen(journal, ids, filters), **changes))


@with_flags(FILTERS)
def rm(
    ids: Annotated[list[str] | None, Argument()] = None,
    game: Annotated[
        str | None, Option("--game", metavar="GAME", help="This game's, and no shared ones.")
    ] = None,
    shared: Annotated[bool, Option("--shared", help="The shared ones.")] = False,
    **filters: Any,
) -> None:
    """Remove entries: these, or all that the flags choose. Agents won't write them again."""
    filters |= {"game": game, "shared": shared}
    with opened_journal() as journal:
        say_changed(journal.remove(_chosen(journal, ids or [], filters)), "Removed ")


def undo(
    change: Annotated[int | None, Argument(help="From `log` or `show`; or else your last.")] = None,
) -> None:
    """Take back a change, whoever made it."""
    with opened_journal() as journal:
        change = journal.read(last_change) if change is None else change
        undone = journal.undo(change)
    note(f"Undid change {change}." if undone.number else f"Change {change} is undone already.")
    say_changed(undone)


def restore(
    id: str,
    change: Annotated[int | None, Argument(help="From `show`: as this change left it.")] = None,
) -> None:
    """Bring back a removed entry, or an earlier text."""
    with opened_journal() as journal:
        say_changed(journal.restore(id, change))


def import_entries(
    file: Path,
    game: Annotated[
        str | None, Option("--game", metavar="GAME", help="Take them all as this game's.")
    ] = None,
) -> None:
    """Read an export, `list --json` or the official starter's memory.db: all of it, or nothing."""
    try:
        entries = read_entries(file, game)
        with opened_journal() as journal:
            changed = journal.change(take_in, entries, "imported")
    except KeyboardInterrupt:
        note("Interrupted. Nothing was imported, unless `arcloom journal log` lists all of it.")
        raise
    say(f"Imported {counted(entries)}.")
    offer_undo(changed)


def _chosen(journal: Journal, ids: list[str], flags: dict[str, Any]) -> list[str]:
    """A blank flag, as from an unset shell variable, must not choose the whole journal."""
    wanted = filter_from(**flags)
    if bool(ids) == (wanted != Filter()):
        raise UserError("Give either ids, or flags that choose entries, such as --run or --author.")
    return ids or [entry.id for entry in journal.matching(wanted)]


def _checked(claim: str | None) -> str:
    return read_rule(claim).text if claim and claim.strip() else ""
