"""GEPA rewrites the planner's prompt, from what `explain` says of the games that it played.

It needs `uv pip install gepa`. With no arguments scripted models stand in, which shows the loop and
no skill. For real ones:  python examples/optimise_prompt.py openai:NAME GAMES_DIR GAME...
"""

import sys
from pathlib import Path

import gepa
from dotenv import find_dotenv, load_dotenv
from langchain.chat_models import init_chat_model

from arcloom import ScriptedModel, explain, play, verbatim

FIRST_PROMPT = "You play a grid game whose rules you must find out. Win in few actions."
# Each play is a run with a cap of its own, so these two bound the bill together.
PLAYS_A_GAME = 6
TOKENS_A_PLAY = 200_000


def scripted_player(messages):
    if "explore" in messages[0]:
        return "explore", {"n": 30}
    return "act", {"steps": [{"action": "ACTION6", "x": 0, "y": 0}]}


def scripted_writer(messages):
    advice = 'Call explore, as in {{"n": 30}}.' if "A loop" in messages[-1] else ""
    return f"```\n{FIRST_PROMPT} {advice}\n```"


if sys.argv[1:]:
    load_dotenv(find_dotenv(usecwd=True))
    model, games_dir, *games = sys.argv[1:]
    writer, options = init_chat_model(model), {"model": model, "games_dir": games_dir}
else:
    games, writer = ["tile"], ScriptedModel(script=scripted_writer)
    options = {"model": ScriptedModel(script=scripted_player), "max_actions": 30, "sandbox": "off"}


class Games:
    """GEPA's adapter. The journal is off, so that no prompt gains from another's lessons."""

    propose_new_texts = None

    def evaluate(self, batch, candidate, capture_traces=False):
        prompts = {name: verbatim(text) for name, text in candidate.items()}
        given = options | {"max_game_tokens": TOKENS_A_PLAY, "journal_mode": "off"}
        results = [play(game, prompts=prompts, **given) for game in batch]
        if failed := [result.games[0].reason for result in results if result.failed]:
            sys.exit(failed[0])  # An outage says nothing of the prompt.
        runs, scores = [one.run for one in results], [(one.score or 0) / 100 for one in results]
        return gepa.EvaluationBatch(outputs=runs, scores=scores, trajectories=runs)

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        feedback = [{"Feedback": str(explain(run))} for run in eval_batch.trajectories]
        return dict.fromkeys(components_to_update, feedback)


found = gepa.optimize(
    seed_candidate={"planner": FIRST_PROMPT},
    trainset=games,
    adapter=Games(),
    reflection_lm=lambda question: writer.invoke(question).text,
    reflection_minibatch_size=min(3, len(games)),
    max_metric_calls=PLAYS_A_GAME * len(games),
)
Path("optimised.md").write_text(verbatim(found.best_candidate["planner"]), encoding="utf-8")
scores = found.val_aggregate_scores
print(f"The score went from {100 * scores[0]:.2f} to {100 * max(scores):.2f} on these games.")
print("Sweep it on others: prompt_files = { planner = 'optimised.md' }")
