"""The scorecard of a run over the toolkit's server: when it closes, and moving to a new one."""

from functools import partial

import pytest

from arcloom import UserError, play, resume, swarm
from arcloom.arena.errors import CardExpired
from arcloom.arena.remote import RemoteArena
from arcloom.arena.rest.client import Patience
from arcloom.arena.types import RESET, Action
from arcloom.games import FOLDER
from arcloom.log.facts import TICKET
from arcloom.run.resuming import close_card
from arcloom.run.runs import find_run
from tests.support.model import Error, act, following, in_order, model_server
from tests.support.playing import log_of, solution
from tests.support.proxy import Fault, fault_proxy
from tests.support.servers import arc_server
from tests.support.swarms import audit, counted_on

KEYS = solution("keys")
OUTAGE = Error(503, "Down.")


@pytest.fixture(scope="module")
def server():
    with arc_server(FOLDER) as url:
        yield url


@pytest.fixture
def proxy(server, monkeypatch):
    hasty = partial(RemoteArena, patience=Patience(first_pause=0.001, longest_pause=0.05))
    monkeypatch.setattr("arcloom.run.sources.RemoteArena", hasty)
    with fault_proxy(server) as proxy:
        yield proxy


@pytest.fixture
def model():
    with model_server(following(KEYS)) as model:
        yield model


@pytest.fixture
def cut_off(proxy, model, home):
    """Plays keys over the API until the model's server goes down after `replies`."""

    def cut_off(*replies, **options):
        model.script = in_order(*replies, OUTAGE, then=following(KEYS))
        options |= {"api": proxy.url, "model_patience": 0, "fallback": "none", **model.settings}
        assert play("keys", name="cut", **options).failed
        return find_run(home)

    return cut_off


def cards_opened(proxy):
    return sum(sent.path.endswith("/open") for sent in proxy.requests)


def test_after_an_outage_the_card_stays_open_and_the_game_goes_on(cut_off, proxy, home, caplog):
    assert cut_off(act(*KEYS[:5])).record.card
    assert "15 idle minutes. To close it now: arcloom resume cut --close-card" in caplog.text
    (game,) = resume().games
    run = find_run(home)
    assert (game.status, game.score, run.record.card) == ("won", 100, None)
    assert audit(run, proxy) == counted_on(run.record.scorecard)
    assert cards_opened(proxy) == 1
    assert {sent.cookie for sent in proxy.requests} == {"fresh"}


@pytest.mark.parametrize("options", [{"max_time": 600}, {"competition": True}])
def test_a_run_that_nobody_watches_closes_its_card(cut_off, options):
    record = cut_off(act(*KEYS[:2]), **options).record
    assert record.card is None
    assert record.scorecard["total_actions"] == 2


def test_an_open_card_can_be_closed_at_once(cut_off):
    cut_off(act(*KEYS[:7]))
    assert close_card("cut").record.scorecard["total_levels_completed"] == 1
    with pytest.raises(UserError, match="no open scorecard"):
        close_card("cut")
    with pytest.raises(UserError, match=r"is closed.*--new-card"):
        resume()


def test_competition_mode_has_no_second_card(cut_off):
    cut_off(act(*KEYS[:2]), competition=True)
    with pytest.raises(CardExpired, match="allows no other"):
        resume()
    with pytest.raises(UserError, match="drop --new-card"):
        resume(new_card=True)


def test_an_expired_card_is_explained_before_anything_is_spent(cut_off, proxy, model):
    cut_off(act(*KEYS[:5]))
    proxy.expire()
    before = (len(proxy.applied), len(model.requests))
    with pytest.raises(UserError, match=r"has expired.*arcloom resume cut --new-card"):
        resume()
    assert (len(proxy.applied), len(model.requests)) == before


@pytest.mark.parametrize("fault", [Fault.EXPIRE, Fault.FORGET])
def test_a_card_or_game_that_is_lost_in_play_is_noticed(proxy, model, fault):
    proxy.script.extend([*[Fault.NONE] * 4, fault])
    (game,) = play("keys", api=proxy.url, **model.settings).games
    assert (game.status, game.actions) == ("failed", 3)
    assert "--new-card" in game.reason
    assert resume(new_card=True).score == 100


def test_a_new_game_under_the_old_guid_is_noticed(server, model):
    model.script = in_order(act(*KEYS[:7]), act(KEYS[7]), OUTAGE, act(RESET))
    play("keys", name="cut", api=server, model_patience=0, **model.settings)
    with log_of("cut") as log:  # To the server, this is a game that it has lost.
        log.set_fact(TICKET, log.fact(TICKET) | {"guid": "forgotten"})
    (game,) = resume().games
    assert (game.status, game.levels_completed, game.actions) == ("failed", 1, 8)
    assert "began another play" in game.reason


def test_the_replay_finds_out_which_unknown_steps_were_applied(cut_off, proxy, model, home):
    first, second, third, *rest = KEYS
    proxy.script.extend([Fault.NONE, Fault.ERROR, Fault.DROP, Fault.NONE, Fault.ERROR])
    cut_off(*map(act, (Action(4), first, second, Action(2), third)))
    proxy.expire()
    # The replay loses replies of its own, to an action that arrived and to one that didn't.
    proxy.script.extend([*[Fault.NONE] * 3, Fault.DROP, Fault.ERROR] * 4)
    model.script = following([*[None] * 5, *rest])
    (game,) = resume(new_card=True).games
    run = find_run(home)
    assert game.status == "won"
    assert list(audit(run, proxy).values()) == [len(KEYS)]
    assert run.record.scorecard["score"] == 100


def test_the_replay_sends_no_second_reset_after_one_that_never_arrived(cut_off, proxy, model, home):
    until_the_timer_ends = [Action(3), Action(4)] * 22
    proxy.script.extend([*[Fault.NONE] * 45, Fault.ERROR])
    cut_off(act(*until_the_timer_ends), act(RESET), act(KEYS[0]))
    with log_of("cut") as log:
        assert [(r.action, r.known) for r in log.records(45)] == [(RESET, False), (RESET, True)]
    proxy.expire()
    model.script = following([*[None] * 46, *KEYS])
    assert resume(new_card=True).games[0].status == "won"
    (game,) = find_run(home).record.scorecard["environments"]
    assert [run["actions"] for run in game["runs"]] == [45 + len(KEYS)]


def test_a_replay_that_breaks_off_is_taken_up_on_the_same_new_card(cut_off, proxy, home):
    cut_off(act(*KEYS[:6]))
    proxy.expire()
    proxy.script.extend([*[Fault.NONE] * 3, *[Fault.REFUSE] * 6])
    assert resume(new_card=True).failed
    assert resume(new_card=True).score == 100
    assert cards_opened(proxy) == 2
    assert list(audit(find_run(home), proxy).values()) == [len(KEYS)]


def test_finished_games_move_to_the_new_card_too(proxy, model, home):
    model.script = following(solution("tile"))
    options = {"api": proxy.url, "max_actions": 13, "seeds": 2, "workers": 1, **model.settings}
    proxy.script.extend([*[Fault.NONE] * 16, Fault.EXPIRE])
    won, failed = swarm(["tile"], **options).games
    assert (won.status, failed.status) == ("won", "failed")
    moved, finished = resume(new_card=True).games
    assert (moved.status, moved.model_calls, finished.status) == ("won", won.model_calls, "won")
    assert list(counted_on(find_run(home).record.scorecard).values()) == [13, 13]


def test_a_card_about_to_expire_is_kept_as_soon_as_the_run_resumes(cut_off):
    cut_off(act(*KEYS[:2]))
    with log_of("cut") as log:
        log.connection.execute("UPDATE steps SET time = time - 13 * 60")
        resume(keep_card=True, max_actions=3)
        assert log.records(3)[0].why == "Keep the scorecard open."


def test_a_server_that_is_down_does_not_use_up_the_actions(proxy):
    proxy.script.extend([Fault.NONE, *[Fault.ERROR] * 50])
    (game,) = play("keys", api=proxy.url, max_actions=30).games
    assert (game.status, game.actions) == ("failed", 15)
    assert "answered 500" in game.reason
    proxy.script.clear()
    assert resume().games[0].actions == 30


@pytest.mark.slow
def test_a_win_whose_reply_is_lost_is_not_played_again(proxy, model, home):
    proxy.script.extend([*[Fault.NONE] * len(KEYS), Fault.DROP])
    model.script = following([*KEYS, KEYS[0]])
    (game,) = play("keys", api=proxy.url, max_actions=len(KEYS) + 5, **model.settings).games
    assert (game.status, game.actions, game.levels_completed) == ("won", len(KEYS), 3)
    assert game.score == find_run(home).record.scorecard["score"] == 100
