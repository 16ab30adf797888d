"""`arcloom games demonstrate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arcloom.cli.output import note, say

MaxLength = Annotated[
    int | None,
    Option(metavar="TOKENS", min=1, help="Cut sft rows between turns, to about this length."),
]


def demonstrate(
    folder: Annotated[Path, Argument(metavar="DIR", help="Games that have a solution.json.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where to.")] = Path("demonstrations"),
    graph: Annotated[
        str | None, Option("--graph", metavar="GRAPH", help="As for `play`; planner by default.")
    ] = None,
    max_pictures: Annotated[
        int | None, Option(metavar="N", help="Above 0, the briefings have their pictures.")
    ] = None,
    max_length: MaxLength = None,
    disguise: Annotated[bool | None, Option("--disguise", help="As for `play`.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="It chooses the disguise.")] = None,
) -> None:
    """Write conversations to train on, from the games' known solutions. No model is asked."""
    from arcloom.training import demonstrations

    options = {"graph": graph, "max_pictures": max_pictures, "disguise": disguise, "seed": seed}
    folder, out = folder.expanduser(), out.expanduser()
    for path in demonstrations.demonstrate(folder, out, max_length, note, **options):
        say(str(path))
