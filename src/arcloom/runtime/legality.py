"""Which actions the gate lets through. The engine would accept and count most of the others."""

from arcloom.arena.types import ACTION_NAMES, CLICK, RESET, SIZE, Action, GameState, Step


def objection(action: Action, last: Step, *, level_untouched: bool) -> str:
    """Why `action` can't follow the step `last`; empty if it can."""
    state = last.observation.state
    if state is GameState.WIN:
        return "The game is won."
    if action == RESET:
        if not last.known:
            return "The last reply was lost, so RESET might wipe all progress. Play another action."
        if level_untouched and state is not GameState.GAME_OVER:
            return "The level is at its start already, and RESET now would wipe all progress."
    elif state is GameState.GAME_OVER:
        return "The game is over. Only RESET, which restarts this level, can be played."
    return flaw(action, last.observation.available)


def flaw(action: Action, available: tuple[int, ...]) -> str:
    """What is wrong with `action` at any point of the game; empty if nothing."""
    if not 0 <= action.id < len(ACTION_NAMES):
        return f"There is no action {action.id}."
    # Servers of 2025 send no list, and then every action is on offer.
    if action.id != RESET.id and available and action.id not in available:
        offered = ", ".join(ACTION_NAMES[id_] for id_ in available)
        return f"{action.name} is not available. This game offers {offered}."
    if action.id != CLICK:
        return "" if action.x is action.y is None else "Only ACTION6 takes x and y."
    if not all(type(value) is int and 0 <= value < SIZE for value in (action.x, action.y)):
        return f"ACTION6 needs x and y, whole numbers from 0 to {SIZE - 1}."
    return ""
