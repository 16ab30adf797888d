"""supervise: when a level ends or stalls, a model may add, rewrite or retire prompt nodes."""

from langgraph.runtime import Runtime

from agents.supervisor import MAX_QUESTIONS, advise
from arcloom import Context, Does, State
from arcloom.kit import Trials, TurnOver, last_review

# Twice what a level takes in the winning trace of the median development game.
STALL_ACTIONS = 70


def keep_questions(context: Context) -> None:
    Trials(context, MAX_QUESTIONS).judge(won=True)


@Does(asks="supervisor", after_win=keep_questions)
def supervise(state: State, runtime: Runtime[Context]) -> State:
    context = runtime.context
    since = last_review(context)
    won = since is not None and context.history.level_start > since
    if since is not None and not won and state["step"] - since < STALL_ACTIONS:
        return {}
    trials = Trials(context, MAX_QUESTIONS)
    if since is None:
        trials.recall()
    else:
        trials.judge(won=won)
        for change in advise(context, trials, since):
            trials.change(change)
    if trials.close():
        # The turn begins again, so that the planner's next briefing has the new nodes' answers.
        raise TurnOver
    return {}
