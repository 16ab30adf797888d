"""look: any view of any past step, at no cost in actions."""

from arcloom import Context, Reply
from arcloom.kit import View, view_of


def look(
    context: Context,
    view: View,
    step: int = -1,
    box: str | None = None,
    frame: int | None = None,
    since: int | None = None,
) -> Reply:
    return view_of(context, view, step, box, frame, since)
