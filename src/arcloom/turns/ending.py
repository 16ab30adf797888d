"""What the nodes would have done in the turn after the last level, which is never played."""

from agents.planner.planner import Planner
from arcloom.log.facts import SEEN
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.rewiring.trials import Trials
from arcloom.runtime.context import Context
from arcloom.runtime.step_lines import step_lines


def close_won_game(context: Context, spec: GraphSpec) -> None:
    if spec.runs("supervise"):
        Trials(context).judge(won=True)
    seen = context.log.fact(SEEN)
    if spec.runs("reflect") and seen >= 0:
        request = context.prompts.render("reflect", level=0, finished=True)
        lines = step_lines(context, seen + 1, len(context.history))
        context.node = "reflect"
        context.part(Planner).close_game([*lines, request])
