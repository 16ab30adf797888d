"""supervise: when a level ends or stalls, a model may add, rewrite or retire prompt nodes."""

from langgraph.runtime import Runtime

from agents.supervisor import advise
from graph.state import State
from graph.trials import KIND, MAX_NODES, STALL_ACTIONS, Trials, read_ledger
from tools.context import Context
from tools.signals import TurnOver


def supervise(state: State, runtime: Runtime[Context]) -> State:
    context = runtime.context
    reviewed = read_ledger(context).reviewed
    won = reviewed is not None and context.history.level_start > reviewed
    if reviewed is not None and not won and state["step"] - reviewed < STALL_ACTIONS:
        return {}
    trials = Trials(context)
    if reviewed is None:
        trials.recall()
    else:
        trials.judge(won=won)
        nodes = {name: trial.question for name, trial in trials.nodes.items()}
        failed = [
            entry.text for entry in context.journal.entries(KIND) if entry.status == "refuted"
        ]
        for change in advise(context, reviewed, nodes, failed, won=won, room=MAX_NODES):
            trials.change(change)
    if trials.close():
        # The turn begins again, so that the planner's next message has the new nodes' answers.
        raise TurnOver
    return {}
