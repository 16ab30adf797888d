"""`arcloom journal tidy`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arcloom import files
from arcloom.arena.errors import UserError
from arcloom.cli.journal.common import Game, counted, offer_undo, opened_journal
from arcloom.cli.options import JsonFlag
from arcloom.cli.output import note, say, say_json
from arcloom.journal.entries import Entry
from arcloom.journal.tidying import Proposal, Proposals, accept, propose
from arcloom.settings import Settings

PROPOSALS_FILE = "tidy.json"
MAX_SOURCES_SHOWN = 8


def tidy(
    numbers: Annotated[list[int] | None, Argument(help="With --accept: only these.")] = None,
    accept: Annotated[bool, Option("--accept", help="Apply what was last proposed.")] = False,
    game: Game = None,
    model: Annotated[
        str | None, Option(metavar="PROVIDER:NAME", help="Ask this model, or `none`.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Propose merges of near-copies, and general lessons. Nothing changes until you accept."""
    settings = Settings.load(model=model)
    path = settings.home / PROPOSALS_FILE
    if accept and (game or model):
        raise UserError("--accept applies what was last proposed. Choose among that by number.")
    if accept:
        _accept(path, numbers or [])
        return
    if numbers:
        raise UserError("To apply those proposals, add --accept.")
    with opened_journal() as journal:
        entries = journal.entries(game)
    proposals = propose(entries)
    merged = {entry.id for one in proposals if one.kind == "merge" for entry in one.entries}
    proposals += _advice(settings, [entry for entry in entries if entry.id not in merged])
    kept = Proposals(proposals=proposals)
    files.write(path, kept.model_dump_json())
    if json:
        say_json(kept.model_dump(mode="json")["proposals"])
        return
    for number, proposal in enumerate(proposals, 1):
        say(f"{number}. {_described(proposal)}")
    advice = "Nothing has changed. To apply all, or some: arcloom journal tidy --accept [NUMBER...]"
    note(advice if proposals else "Nothing to tidy.")


def _advice(settings: Settings, entries: Sequence[Entry]) -> list[Proposal]:
    if len(entries) < 2 or (settings.model or "none").lower() in ("none", "seat"):
        return []
    from arcloom.cli.journal.tidier import advise, to_show
    from arcloom.run.launch import providers_for

    model = providers_for(settings).connect(str(settings.model))
    shown = to_show(entries, settings.context_window)
    note(f"Asking {settings.model} about {len(shown):,} of {counted(entries)}.")
    try:
        return advise(model, shown)
    except Exception as error:  # Each provider's package has errors of its own.
        cause = settings.redact(str(error)).partition("\n")[0]
        note(f"The model gave no usable advice, so only the wording was compared: {cause}")
        return []


def _accept(path: Path, numbers: Sequence[int]) -> None:
    try:
        proposals = dict(enumerate(Proposals.model_validate_json(path.read_bytes()).proposals, 1))
    except (OSError, ValueError):
        raise UserError("Nothing has been proposed. Run `arcloom journal tidy` first.") from None
    if unknown := set(numbers) - proposals.keys():
        raise UserError(f"There is no proposal {min(unknown)}: there are {len(proposals)}.")
    chosen = [proposals[number] for number in sorted(set(numbers) or proposals)]
    with opened_journal() as journal:
        changed = journal.change(accept, chosen)
    say(f"Accepted {len(chosen)} of {len(proposals)}, which changed {counted(changed.entries)}.")
    offer_undo(changed)


def _described(proposal: Proposal) -> str:
    sources = proposal.entries
    title = f"Merge {counted(sources)} into {sources[0].id}"
    if proposal.kind == "lesson":
        title = f"Add a shared lesson from {counted(sources)}"
    lines = [f"{title}: {proposal.text}"]
    lines += [f"{e.id}  {e.game or 'shared'}  {e.text}" for e in sources[:MAX_SOURCES_SHOWN]]
    lines += ["..."] * (len(sources) > MAX_SOURCES_SHOWN)
    return "\n    ".join(" ".join(line.splitlines()) for line in lines)
