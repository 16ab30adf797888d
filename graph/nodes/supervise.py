"""supervise: when a level ends or stalls, a model may add, rewrite or retire prompt nodes."""

from langgraph.runtime import Runtime

from agents.supervisor import advise
from arcloom.rewiring.trials import MAX_NODES, Trials, read_reviews
from arcloom.runtime.context import Context
from arcloom.runtime.signals import TurnOver
from arcloom.runtime.state import State


def supervise(state: State, runtime: Runtime[Context]) -> State:
    context = runtime.context
    reviews = read_reviews(context)
    if not reviews.is_due(context.history):
        return {}
    trials = Trials(context)
    if reviews.reviewed is None:
        trials.recall()
    else:
        won = reviews.level_won(context.history)
        trials.judge(won=won)
        questions, failed = trials.questions(), trials.failed()
        for change in advise(context, reviews.reviewed, questions, failed, won=won, room=MAX_NODES):
            trials.change(change)
    if trials.close():
        # The turn begins again, so that the planner's next message has the new nodes' answers.
        raise TurnOver
    return {}
