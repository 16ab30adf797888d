"""`arcloom sweep`."""

import signal
from pathlib import Path

import pytest
from PIL import Image

import arcloom
from arcloom import Action, UserError
from arcloom.games import FOLDER
from arcloom.lab.sweep_file import read_sweep
from arcloom.lab.sweeps import prepare_sweep
from arcloom.log.events import Started
from arcloom.run.runs import find_run, run_folders
from tests.support.command import command
from tests.support.learner import LESSON, learner
from tests.support.model import following, model_server
from tests.support.playing import log_of, solution, started, wait_until
from tests.support.servers import arc_server
from tests.support.swarms import wandering

KEYS = solution("keys")
QUICK = 'games = ["keys"]\nmax_actions = 2\nworkers = 1\n'


def solver(seen):
    return KEYS[seen.percept.step.index]


def pacer(seen):
    return Action(1 + seen.percept.step.index % 2)


def swept(text, *flags):
    Path("try.toml").write_text(text)
    return command("sweep", "try.toml", *flags)


def starts(run, play):
    with log_of(run, play) as log:
        return [logged.time for logged in log.events(Started)]


@pytest.mark.slow
def test_a_clear_lead_over_all_is_best_and_compare_says_the_same(home):
    arms = {"a": {"player": pacer}, "b": {"player": solver}, "c": {"player": pacer}}
    found = arcloom.sweep(arms, games=["keys"], seeds=7, max_actions=7, workers=1, name="s")
    assert (found.sweep, found.best) == ("s", "b")
    assert [arm.score for arm in found.arms] == pytest.approx([0, 100 / 6, 0])
    assert found.axis == "actions" and [point[2] > 0 for point in found.arms[1].band][6:] == [0, 1]
    assert [(gap.game, gap.play) for gap in found.widest] == [("keys", "keys-0")]
    assert Image.open(home / "sweeps/s.png").width > 500
    assert arcloom.compare("s") == arcloom.compare("s-a", "s-b", "s-c") == found
    order = sorted((starts(f"s-{a}", f"keys-{n}"), a, n) for a in arms for n in (0, 1))
    assert [f"{arm}{seed}" for _, arm, seed in order] == ["a0", "b0", "c0", "c1", "a1", "b1"]
    arms["twin"] = arms["b"]
    found = arcloom.sweep(arms, games=["keys"], seeds=7, max_actions=7, workers=1, name="s")
    assert found.best is None and "b and twin are level" in found.verdict


def test_a_file_takes_new_arms_and_seeds_without_replaying_and_refuses_other_changes():
    said = swept(QUICK + "[arms.base]\n", "--json")
    [arm] = said.json["arms"]
    assert (said.code, said.json["sweep"], said.json["best"]) == (0, "try", None)
    assert (arm["arm"], arm["run"], arm["score"], arm["curve"]) == ("base", "try-base", 0, [[0, 0]])
    more = "seeds = 2\n[arms.base]\n[arms.bold]\ncuriosity = "
    assert "bold" in swept(f"{QUICK}{more}1.5").out
    assert [len(starts("try-base", f"keys-{seed}")) for seed in (0, 1)] == [1, 1]
    assert "In the arm bold: curiosity has changed" in swept(f"{QUICK}{more}1.2").err
    assert "keys-1, which is no longer asked for" in swept(QUICK + "[arms.base]").err
    assert command("runs", "rm", "try-bold").code == swept(f"{QUICK}{more}1.2").code == 0


def test_paths_start_from_the_file_and_old_plays_never_pass_for_an_edited_one():
    Path("lab").mkdir()
    Path("lab/mine.py").write_text("from arcloom import Action\nwalk = lambda seen: Action(1)")
    saved = "\ufeff" + QUICK + '[arms.mine]\nplayer = "mine.py:walk"\n'
    Path("lab/my try.toml").write_bytes(saved.replace("\n", "\r\n").encode())
    assert command("sweep", "lab/my try.toml").code == 0
    Path("lab/mine.py").write_text("from arcloom import Action\nwalk = lambda seen: Action(2)")
    assert "lab/mine.py has changed" in command("sweep", "lab/my try.toml").err
    assert command("sweep", "lab/my try.toml", "--name", "again").code == 0


def test_an_arm_that_fails_gives_no_verdict_and_goes_on_once_it_is_mended():
    text = QUICK + '[arms.base]\n[arms.mine]\nplayer = "mine.py:walk"'
    Path("mine.py").write_text("def walk(seen): return seen.bord")
    said = swept(text)
    assert said.code == 1 and "No verdict: plays of mine" in said.out and "bord" in said.out
    Path("mine.py").write_text("def walk(seen): return 1")
    said = swept(text)
    assert said.code == 0 and "mine: Resumed after a change to mine.py." in said.out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[arms.a]\n[arms.b]\ncuriosty = 1", "arm b: There is no setting 'curiosty'. Did you"),
        ('[arms.a]\n[arms.b]\nprompt_files = {planner = "no.md"}', "no.md"),
        ('[arms.a]\n[arms.b]\nplayer = "no.py:f"', "no.py"),
        ("[arms.a]\n[arms.b]\nmax_game_tokens = 120.000", "two ways"),
        ("[arms.a]\n[arms.b]\nseeds = 3", "share seeds"),
        ('[arms.a]\n[arms."b/c"]', "b/c"),
        ("[arms.a]\ntools = 3", "arms.a.tools"),
        ("[arms.a]\nname = 'x'", "no setting 'name'"),
        ("[arms.a]\n[arms.a]", "not valid TOML"),
        ("[[arms]]", "arms"),
        ("[arm.a]", "needs arms"),
        ("step = 3\n[arms.a]", "needs the run"),
    ],
)
def test_a_slip_in_any_arm_is_named_before_anything_is_made(home, text, message):
    said = swept(QUICK + text)
    assert said.code == 2 and message in said.err and not run_folders(home)


def test_arms_read_one_journal_and_write_nothing_to_it_or_to_each_other():
    given = {
        "games": ["keys"],
        "model": learner(),
        "max_actions": 7,
        "sandbox": "off",
        "workers": 1,
    }
    found = arcloom.sweep({"a": {}, "b": {}}, name="s", **given)
    assert [arm.score for arm in found.arms] == [0, 0]
    assert LESSON not in command("journal", "list").out
    arcloom.swarm(**given)
    assert arcloom.sweep({"a": {}, "late": {}}, name="s", **given).arms[1].score == 0
    found = arcloom.sweep({"warm": {}, "cold": {"journal_mode": "off"}}, **given)
    assert [arm.levels for arm in found.arms] == [1, 0]


@pytest.mark.parametrize(
    ("limit", "axis"),
    [({"max_game_output_tokens": 130}, "generated tokens"), ({"max_game_cost": 6.5}, "dollars")],
)
def test_a_level_won_past_the_budget_does_not_count(home, limit, axis):
    """A reply is 20 tokens and $1. The seventh begins within the budget, and ends past it."""
    with model_server(following(KEYS, 7)) as quick, model_server(following(KEYS, 1)) as slow:
        arms = {"quick": quick.settings, "slow": slow.settings}
        given = {"price_input": 0, "price_output": 50_000, "sandbox": "off", "max_actions": 7}
        found = arcloom.sweep(arms, games=["keys"], name="s", **given, **limit)
    assert "\n1      yes" in str(arcloom.explain("s-slow"))
    assert [arm.levels for arm in found.arms] == [1, 0] and found.axis == axis
    curve, won_at = found.arms[0].curve, found.arms[0].tokens
    assert all((score > 0) == (tokens >= won_at) for tokens, score in curve)
    assert curve[0] == (0, 0) and curve[-1][1] == found.arms[0].score


def test_runs_are_judged_at_the_lowest_limit_unless_that_is_all_that_differs():
    for name, player, actions in (("a", pacer, 6), ("b", solver, 7), ("c", solver, 6)):
        arcloom.play("keys", player=player, max_actions=actions, name=name)
    assert [arm.levels for arm in arcloom.compare("a", "b").arms] == [0, 0]
    assert [arm.levels for arm in arcloom.compare("c", "b").arms] == [0, 1]


def test_one_cap_covers_the_whole_sweep_and_a_cut_sweep_has_no_verdict():
    arms = {"a": {}, "b": {"temperature": 1}}
    with model_server(wandering()) as model:
        given = {"price_input": 0, "price_output": 400_000, "sandbox": "off", **model.settings}
        given |= {"games": ["keys"], "max_actions": 2, "workers": 1, "name": "s"}
        found = arcloom.sweep(arms, **given)
        assert sum(arm.cost for arm in found.arms) == 24 and "No verdict" in found.verdict
        assert arcloom.resume("s-b").games[0].status == "out_of_budget"
        assert len(model.requests) == 3
        assert "No verdict" not in arcloom.sweep(arms, max_cost="none", **given).verdict
        assert len(model.requests) == 4


@pytest.mark.slow
def test_arms_start_from_a_level_or_from_a_step_of_an_earlier_run(home):
    arcloom.play("keys", player=solver, max_actions=6, name="before")
    arms = {"same": {}, "other": {"player": pacer}}
    found = arcloom.sweep(arms, run="before", step=5, max_actions=7, name="f")
    assert [(arm.levels, arm.marks) for arm in found.arms] == [(1, ["forked"]), (0, ["forked"])]
    arcloom.sweep(arms, run="before", step=5, max_actions=7, name="f", seeds=2)
    assert command("verify", "f-same").out.count("all 7 actions replay alike") == 2
    with pytest.raises(UserError, match="forked_from has changed"):
        arcloom.sweep(arms, run="before", step=4, max_actions=7, name="f", seeds=2)
    found = arcloom.sweep(arms, games=["keys"], level=3, max_actions=1, workers=1)
    assert [(arm.levels, arm.marks) for arm in found.arms] == [(0, ["from level 3"])] * 2


@pytest.mark.slow
def test_a_killed_sweep_goes_on_in_workers_and_each_arm_keeps_its_own_server(home):
    with model_server(wandering()) as one, model_server(wandering()) as other:
        text = 'games = ["keys"]\nmax_actions = 12\nsandbox = "off"\n[arms.explorer]\n'
        for arm, server in (("one", one), ("other", other)):
            lines = [f'{key} = "{value}"\n' for key, value in server.settings.items()]
            text += f"[arms.{arm}]\n{''.join(lines)}"
        Path("try.toml").write_text("pace = 0.2\n" + text)
        with started("sweep", "try.toml") as process:
            wait_until(lambda: len(one.requests) > 2)
            process.send_signal(signal.SIGKILL)
        said = swept(text, "--json")
        assert said.code == 0 and [arm["actions"] for arm in said.json["arms"]] == [12] * 3
        assert {len(one.requests), len(other.requests)} <= {12, 13}


@pytest.mark.slow
def test_over_the_api_each_arm_has_a_card_of_its_own(home):
    with arc_server(FOLDER) as url:
        assert swept(f'{QUICK}api = "{url}"\n[arms.a]\n[arms.b]').code == 0
    cards = [find_run(home, f"try-{arm}").record.scorecard for arm in "ab"]
    assert len({card["card_id"] for card in cards}) == 2
    assert [card["total_actions"] for card in cards] == [2, 2]


def test_the_example_passes_its_checks():
    prepared = prepare_sweep(*read_sweep(Path(__file__).parents[3] / "examples/sweep.toml"))
    assert [len(arm.run.record.plays) for arm in prepared] == [30] * 3
