"""`arcloom.Episode`."""

import base64
import inspect
import os
import subprocess
import sys
import tempfile
import threading
from io import BytesIO
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langgraph.graph import START, StateGraph
from PIL import Image

import arcloom
from arcloom import Episode, Refusal, Seen, State, UserError
from arcloom.arena.disguise import Disguise
from tests.support.command import command
from tests.support.model import call, in_order, messages, model_server, steps_of, texts
from tests.support.solutions import SOLUTIONS

FIRST, SECOND, THIRD = (steps_of(level) for level in SOLUTIONS["keys"])
QUIET = {"max_pictures": 0, "sandbox": "off"}


def no_going_down(state):
    if "ACTION2" in str(state["proposal"]):
        raise Refusal("Not down.")
    return {}


def judged():
    graph = StateGraph(State).add_sequence([arcloom.nodes.delta, arcloom.nodes.plan])
    graph.add_sequence([no_going_down, arcloom.nodes.tools]).add_edge("plan", "no_going_down")
    graph.add_conditional_edges("tools", arcloom.nodes.acted, {True: "__end__", False: "plan"})
    return graph.add_edge(START, "delta")


def as_an_agent():
    from arcloom import starter

    act = arcloom.tool(starter.load("tools.act").act, return_direct=True)

    def agent(state, runtime):
        made = create_agent(runtime.context.model("planner"), [act], system_prompt="Win.")
        made.invoke({"messages": [Seen(state, runtime.context).message()]})

    return StateGraph(State).add_sequence([arcloom.nodes.delta, agent]).add_edge(START, "delta")


def text_of(content):
    return content if isinstance(content, str) else content[0]["text"]


def pixels_in(request):
    parts = [p for m in messages(request) if isinstance(m["content"], list) for p in m["content"]]
    urls = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
    return [Image.open(BytesIO(base64.b64decode(url.split(",")[1]))).tobytes() for url in urls]


PLAIN = [
    ("think", {"thought": "Left first."}),
    ("act", {"steps": FIRST[:2]}),
    ("act", {"steps": [{"action": "ACTION2"}, {"action": "ACTION1"}]}),
    ("act", {"steps": FIRST[2:]}),
]
SLIPS = [
    ("act", {"steps": [{"action": "ACTION6"}]}),
    ("act", {"moves": 3}),
    ("act", {"steps": '["ACTION3"]'}),
    *[("think", {"thought": f"Hm {number}."}) for number in range(12)],
]
WITH_TOOLS = [*PLAIN, ("python", {"code": "print(board.shape)"}), ("look", {"view": "board"})]


@pytest.mark.parametrize(
    ("calls", "options"),
    [
        (WITH_TOOLS, {}),
        (SLIPS, QUIET | {"graph": "lean", "level": 2, "disguise": True, "seed": 3}),
        (PLAIN, QUIET | {"graph": judged}),
        (PLAIN[1:], QUIET | {"graph": as_an_agent}),
    ],
    ids=["default", "slips", "judged", "create_agent"],
)
def test_its_messages_equal_those_of_a_played_run(calls, options):
    options = {key: it() if callable(it) else it for key, it in options.items()}
    helper = arcloom.ScriptedModel(script=str)  # Two tools are offered only with a model.
    with Episode(levels=3, model=helper, **options) as episode:
        told = [episode.reset(game="keys")]
        told += [getattr(episode, tool)(**arguments) for tool, arguments in calls]
        offered = {n: getattr(episode, n) for n, _ in inspect.getmembers(type(episode), callable)}
    with model_server(in_order(*(call(tool, **arguments) for tool, arguments in calls))) as model:
        arcloom.play("keys", **model.settings, **options)
    requests = model.requests[: len(told)]
    assert list(map(text_of, told)) == [texts(request)[-1] for request in requests]
    shown = [b["image"].tobytes() for one in told if isinstance(one, list) for b in one[1:]]
    assert shown == pixels_in(requests[-1]) and bool(shown) == (not options)
    tools = {tool["function"]["name"]: tool for tool in requests[0]["tools"]}
    assert {name: it for name, it in offered.items() if isinstance(it, dict)} == tools
    (row, *_), _ = Episode.rows(**options)
    assert [message["content"] for message in row["prompt"]] == [texts(requests[0])[0], ""]


def test_the_reward_is_the_mean_score_of_its_own_levels_and_then_nothing_is_played():
    with Episode(levels=2, **QUIET) as episode:
        assert "Step 0. Level 2 of 3, 0 actions" in episode.reset(game="keys", level=2, extra=1)
        episode.act(steps=SECOND)
        assert (episode.get_reward(), episode.done) == (0.5, False)
        episode.reset(game="keys")
        assert episode.get_reward() == 0
        episode.act(steps=["ACTION3", "ACTION4", *FIRST])
        assert "over" in episode.act(steps=SECOND + THIRD)
        assert episode.get_reward() == pytest.approx(((7 / 9) ** 2 + 1) / 2)
        assert episode.done and episode.act(steps=THIRD) == episode.think(thought="?")
        assert episode.get_reward() == pytest.approx(((7 / 9) ** 2 + 1) / 2)
        episode.reset(game="keys", level=3)
        episode.act(steps=THIRD)
        assert (episode.get_reward(), episode.done) == (1, True)


def test_a_disguise_goes_by_the_seed():
    with Episode(disguise=True, **QUIET) as episode:
        assert episode.reset(game="keys", seed=1) != episode.reset(game="keys", seed=2)
        episode.act(steps=steps_of(map(Disguise.from_seed(2).action, SOLUTIONS["keys"][0])))
        assert episode.get_reward() == 1


def test_it_leaves_nothing_behind_and_no_episode_hears_of_another(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", tempfile.mkdtemp(dir=tmp_path))
    threads, episode = set(threading.enumerate()), Episode(max_pictures=0)
    first = episode.reset(game="keys")
    episode.observe(observation="Left is good.", shared=True)
    episode.python(code="secret = 1; open('kept', 'w').close()")
    assert episode.reset(game="keys") == first
    assert "NameError" in episode.python(code="secret")
    assert "FileNotFoundError" in episode.python(code="open('kept')")
    del episode
    assert set(threading.enumerate()) <= threads
    assert (
        not any(Path(tempfile.tempdir).iterdir()) and not Path(os.environ["ARCLOOM_HOME"]).exists()
    )


def test_it_reads_the_journal_and_writes_to_it_only_when_asked():
    for mode, words in (("write", "Doors need keys."), (None, "Left is good.")):
        with Episode(journal_mode=mode, **QUIET) as episode:
            episode.reset(game="keys")
            episode.observe(observation=words)
    with Episode(**QUIET) as episode:
        briefing = episode.reset(game="keys")
    assert "Doors need keys." in briefing and "Left is good." not in briefing


def test_one_that_is_kept_is_an_ordinary_run():
    with Episode(keep=True, **QUIET) as episode:
        episode.reset(game="keys", level=2)
        episode.act(steps=SECOND)
    assert [run.name for run in Path(os.environ["ARCLOOM_HOME"], "runs").iterdir()] == [episode.run]
    assert command("verify", episode.run).code == 0
    rows = Path(command("runs", "export", episode.run, "--format", "sft").out.strip()).read_text()
    assert '"rewards": [1.0]' in rows and '"images"' not in rows


def test_rows_set_whole_games_aside():
    train, aside = Episode.rows(held_out=0.3, seeds=2, **QUIET)
    games = [{row["game"] for row in rows} for rows in (train, aside)]
    assert list(map(len, games)) == [2, 1] and not games[0] & games[1]
    starts = {(row["game"], row["level"], row["seed"]) for row in train + aside}
    assert len(starts) == len(train + aside) == 2 * sum(map(len, SOLUTIONS.values()))


def test_instances_share_a_class_whose_public_functions_are_the_tools():
    """TRL finds the tools so, and rewards only instances of the class that it probed."""
    first, second = (Episode(graph="lean", **QUIET) for _ in range(2))
    functions = dict(inspect.getmembers(type(first), inspect.isfunction))
    public = {name for name in functions if not name.startswith("_")}
    assert public == {"reset", "get_reward", "act", "think", "observe"}
    assert type(first) is type(second) and first.act.__name__ == "act"
    assert "steps" in inspect.signature(first.act).parameters and "Args:" in first.act.__doc__


def test_a_full_window_ends_it():
    with Episode(graph="lean", context_window=4_000, **QUIET) as episode:
        episode.reset(game="keys")
        thoughts = [" ".join(f"{number}.{word}" for word in range(600)) for number in range(3)]
        answers = [episode.think(thought=thought) for thought in thoughts]
        assert episode.done
        assert not any("Summary" in answer for answer in answers)


def test_what_cannot_be_played_is_refused_with_its_cause():
    with pytest.raises(UserError, match="no tools"):
        Episode(graph="explorer")
    with pytest.raises(UserError, match="critic needs a model"):
        Episode(graph="critic")
    with pytest.raises(UserError, match="on disk"):
        Episode(api="http://127.0.0.1:9")
    with Episode(**QUIET) as episode:
        with pytest.raises(UserError, match="reset"):
            episode.act(steps=FIRST)
        with pytest.raises(UserError, match="its last is level 3"):
            episode.reset(game="keys", level=4)
        with pytest.raises(UserError, match="nowhere"):
            episode.reset(game="nowhere")
        assert "Level 1 of 3" in episode.reset(game="keys")


@pytest.mark.slow
def test_a_program_that_never_closes_one_ends_quietly():
    program = "import arcloom; e = arcloom.Episode(keep=True); e.reset(); e.python('1')"
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert "stopped" in command("runs").out


def test_the_manuals_program_prints_what_its_last_line_says(capsys):
    page = (Path(__file__).parents[3] / "docs" / "training.md").read_text()
    program = page.partition("```python\n")[2].partition("\n```")[0]
    exec(program, {})
    assert capsys.readouterr().out.splitlines()[-1] == program.splitlines()[-1].removeprefix("# ")
