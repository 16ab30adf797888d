import json
import logging
import socket
import traceback
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import httpx
import numpy as np
import pytest

from arcloom.arena.errors import ArenaError, CardExpired, GameEnded, OutcomeUnknown, UserError
from arcloom.arena.local import LocalArena
from arcloom.arena.remote import RemoteArena
from arcloom.arena.rest.client import Patience
from arcloom.arena.rest.limiter import RateLimiter
from arcloom.arena.score import baselines_in
from arcloom.arena.types import RESET, Action, GameInfo, GameState
from arcloom.games import FOLDER
from tests.support.proxy import Fault, fault_proxy, loopback_server
from tests.support.servers import arc_server
from tests.support.solutions import SOLUTIONS

KEY = "secret-0123456789"
QUICK = Patience(first_pause=0.001, longest_pause=0.005)
KEYS, TREK = GameInfo("keys-v1"), GameInfo("trek-v1")
UP, DOWN, LEFT, RIGHT = map(Action, range(1, 5))


@pytest.fixture(scope="module")
def server():
    with arc_server(FOLDER) as url:
        yield url


@pytest.fixture
def proxy(server):
    with fault_proxy(server) as proxy:
        yield proxy


def connect(url, key=KEY, limiter=None):
    return RemoteArena(url, key, limiter, QUICK)


def begin(url, game=KEYS, **card):
    arena = connect(url)
    arena.open_card(**card)
    session = arena.session(game)
    session.send(RESET)
    return arena, session


def replying(status, body):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    return loopback_server(lambda *request: (status, content, None))


@pytest.mark.parametrize("name", SOLUTIONS)
def test_a_remote_game_shows_what_a_local_one_does(server, name):
    remote, local = connect(server), LocalArena([FOLDER])
    [game] = [game for game in local.games() if game.name == name]
    remote.open_card(["nightly"])
    here, there = local.session(game), remote.session(game)
    for action in [RESET, *chain(*SOLUTIONS[name])]:
        ours, theirs = here.send(action), there.send(action)
        assert np.array_equal(ours.frames, theirs.frames)
        assert (ours.state, ours.available) == (theirs.state, theirs.available)
    card = remote.close_card()
    assert card["score"] == 100
    assert "nightly" in card["tags"]
    assert not card.get("competition_mode")
    assert baselines_in(card) == {game.game_id: game.baselines}


@pytest.mark.parametrize("typed", ["{}", " {}/ ", "{}/api/"])
def test_games_are_listed_without_baselines(server, typed):
    games = connect(typed.format(server)).games()
    assert [(game.name, game.baselines) for game in games] == [(name, None) for name in SOLUTIONS]


def test_a_short_name_is_sent_with_its_version(proxy):
    begin(proxy.url, GameInfo("KEYS"))
    assert proxy.applied[0].body["game_id"] == "keys-v1"


def test_a_game_needs_a_card_and_then_a_reset(server):
    arena = connect(server)
    with pytest.raises(ArenaError, match="open_card"):
        arena.session(KEYS)
    arena.open_card()
    assert arena.session(KEYS).ticket is None
    with pytest.raises(ArenaError, match="RESET first"):
        arena.session(KEYS).send(UP)


@pytest.mark.parametrize("faults", [[Fault.THROTTLE] * 10, [Fault.REFUSE] * 5, [Fault.BURST]])
def test_what_was_not_applied_is_sent_again(proxy, faults):
    arena, session = begin(proxy.url)
    proxy.script.extend(faults)
    session.send(LEFT)
    assert not proxy.script
    assert arena.close_card()["total_actions"] == 1


@pytest.mark.parametrize(
    ("faults", "said"),
    [([Fault.THROTTLE] * 11, "429: RATE_LIMIT"), ([Fault.REFUSE] * 6, "400: game not found")],
)
def test_endless_refusals_fail_in_the_servers_words_and_play_can_go_on(proxy, faults, said):
    arena, session = begin(proxy.url)
    proxy.script.extend(faults)
    with pytest.raises(ArenaError, match=said) as failure:
        session.send(LEFT)
    assert failure.type is ArenaError
    session.send(LEFT)
    assert arena.close_card()["total_actions"] == 1


@pytest.mark.parametrize(
    ("fault", "applied"),
    [(Fault.DROP, 1), (Fault.GARBLE, 1), (Fault.ERROR_AFTER, 1), (Fault.ERROR, 0)],
)
def test_what_may_have_been_applied_is_never_sent_again(proxy, fault, applied):
    arena, session = begin(proxy.url)
    proxy.script.append(fault)
    with pytest.raises(OutcomeUnknown):
        session.send(LEFT)
    session.send(UP)
    assert sum(request.path.endswith("ACTION3") for request in proxy.requests) == 1
    assert arena.close_card()["total_actions"] == applied + 1


def test_a_reply_that_never_comes_is_unknown(monkeypatch):
    monkeypatch.setattr("arcloom.arena.rest.client.TIMEOUT", httpx.Timeout(5, read=0.05))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        arena = connect(f"http://127.0.0.1:{silent.getsockname()[1]}")
        arena.use_card({"version": 1, "card_id": "card", "cookies": {}})
        with pytest.raises(OutcomeUnknown, match="timed out"):
            arena.session(KEYS).send(RESET)


def test_a_failed_connection_is_tried_again(proxy, monkeypatch):
    arena, session = begin(proxy.url)
    proxy.script.append(Fault.DROP)  # So that the next action needs a new connection.
    with pytest.raises(OutcomeUnknown):
        session.send(LEFT)
    outages, create_connection = [ConnectionRefusedError()] * 7, socket.create_connection

    def flaky(*args, **kwargs):
        if outages:
            raise outages.pop()
        return create_connection(*args, **kwargs)

    monkeypatch.setattr(socket, "create_connection", flaky)
    session.send(LEFT)
    assert not outages
    assert arena.close_card()["total_actions"] == 2


def test_an_action_after_an_unseen_death_is_refused_at_once(proxy):
    _, session = begin(proxy.url, TREK)
    session.send(RIGHT)
    proxy.script.append(Fault.DROP)
    with pytest.raises(OutcomeUnknown):
        session.send(DOWN)
    with pytest.raises(GameEnded):
        session.send(UP)
    assert [request.status for request in proxy.requests[-2:]] == [200, 400]
    assert session.send(RESET).state == GameState.NOT_FINISHED


def test_each_game_keeps_its_own_cookies_and_another_process_can_take_over(proxy):
    arena, keys = begin(proxy.url)
    trek = arena.session(TREK)
    trek.send(RESET)
    *most, last = SOLUTIONS["keys"][0]
    for action in most:
        keys.send(action)
        trek.send(UP)
    saved = json.dumps(keys.ticket)
    assert KEY not in saved
    assert connect(proxy.url).session(KEYS, ticket=json.loads(saved)).send(last).levels_completed
    assert {request.cookie for request in proxy.requests} == {"fresh"}


def test_a_ticket_without_its_cookies_is_turned_away_by_the_proxy(proxy):
    arena, session = begin(proxy.url)
    with pytest.raises(ArenaError):
        arena.session(KEYS, ticket=session.ticket | {"cookies": {}}).send(UP)
    assert proxy.requests[2].cookie == "wrong"


def test_another_process_can_close_the_card_once(server):
    first, second = connect(server), connect(server)
    second.use_card(json.loads(json.dumps(card := first.open_card())))
    assert second.close_card()["card_id"] == card["card_id"]
    assert first.close_card() is None
    with pytest.raises(UserError, match="version"):
        second.use_card(card | {"version": 2})


@pytest.mark.parametrize("action", [LEFT, RESET])
@pytest.mark.parametrize("competition", [False, True])
def test_an_expired_card_is_explained(proxy, action, competition):
    arena, session = begin(proxy.url, competition=competition)
    proxy.script.append(Fault.EXPIRE)
    with pytest.raises(CardExpired, match="15 minutes"):
        session.send(action)
    assert arena.close_card() is None


def test_errors_from_a_game_whose_card_is_gone_are_not_waited_out(proxy):
    _, session = begin(proxy.url)
    proxy.expire()
    proxy.script.extend([Fault.ERROR] * 20)
    for _ in range(2):
        with pytest.raises(OutcomeUnknown):
            session.send(RESET)
    with pytest.raises(CardExpired, match="15 minutes"):
        session.send(RESET)


def test_a_reply_from_another_play_is_not_believed(proxy):
    _, session = begin(proxy.url)
    guid = session.ticket["guid"]
    proxy.script.append(Fault.FORGET)
    with pytest.raises(CardExpired, match="another play"):
        session.send(RESET)
    assert session.ticket["guid"] == guid


def test_an_action_with_a_lost_guid_starts_no_new_game(server):
    arena, session = begin(server)
    with pytest.raises(ArenaError, match="not found"):
        arena.session(KEYS, ticket=session.ticket | {"guid": "lost"}).send(UP)
    assert len(arena.close_card()["environments"][0]["runs"]) == 1


@pytest.mark.parametrize("letter", ["a", '"', "\n", "語", "🙂", "\ud83d"], ids=ascii)
def test_long_reasoning_is_clipped_to_what_the_server_takes(proxy, letter):
    _, session = begin(proxy.url)
    session.send(LEFT, letter * 20_000)
    session.send(LEFT, letter * 3)
    long, short = (request.body["reasoning"] for request in proxy.applied[1:])
    assert 16_384 - 12 < len(json.dumps(long)) <= 16_384
    assert short == {"text": letter * 3}


@pytest.mark.slow
def test_competition_mode_allows_one_card_and_one_start():
    with arc_server(FOLDER, competition=True) as url:
        arena, session = begin(url)
        with pytest.raises(UserError, match=r"409.*arcloom resume"):
            connect(url).open_card()
        with pytest.raises(ArenaError, match="only once"):
            arena.session(KEYS).send(RESET)
        for action in chain(*SOLUTIONS["keys"]):
            session.send(action)
        assert arena.close_card()["score"] == pytest.approx(100 / 3)


def test_competition_mode_can_be_asked_for(server):
    arena, _ = begin(server, competition=True)
    assert arena.close_card()["competition_mode"]


def test_a_key_that_the_server_echoes_reaches_no_error_or_log(server, caplog):
    caplog.set_level(logging.DEBUG)
    _, session = begin(server, TREK)
    stranger = connect(server, KEY[::-1]).session(TREK, ticket=session.ticket)
    with pytest.raises(UserError, match=r"API key \[key\]\. Check ARC_API_KEY") as failure:
        stranger.send(UP)
    assert KEY[::-1] not in "".join(traceback.format_exception(failure.value)) + caplog.text


def test_the_closing_scorecard_loses_the_key():
    with replying(200, {"card_id": "card", "api_key": KEY}) as url:
        arena = connect(url)
        arena.open_card()
        assert arena.close_card() == {"card_id": "card"}


@pytest.mark.parametrize(
    ("status", "body", "advice"),
    [
        (401, {"message": f"bad\n\x1b[2J key {KEY}"}, "ARC_API_KEY"),
        (403, {"message": "x" * 190 + KEY}, "ARC_API_KEY"),
        (404, b"<html>\nNot here", "ARC_BASE_URL"),
        (200, b"<html>\nWelcome", "ARC_BASE_URL"),
        (301, b"", "ARC_BASE_URL"),
    ],
)
@pytest.mark.parametrize("call", [RemoteArena.games, RemoteArena.open_card])
def test_a_wrong_key_or_server_gets_one_line(status, body, advice, call):
    with replying(status, body) as url, pytest.raises(UserError, match=advice) as failure:
        call(connect(url))
    assert str(failure.value).isprintable()
    assert KEY[:6] not in str(failure.value)


def test_a_server_that_is_not_listening_gets_one_line_without_the_password():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(UserError, match=f"Can't reach http://{address} "):
            connect(f"http://me:password@{address}").games()


@pytest.mark.parametrize(
    "url", ["", "localhost:8001", "ftp://host", "http://", "http://host:port", "http://host:99999"]
)
def test_what_is_no_address_is_refused_before_anything_is_sent(url):
    with pytest.raises(UserError, match="ARC_BASE_URL"):
        connect(url)


@pytest.mark.parametrize("key", ["two\nlines", "“quoted”"])
def test_a_key_that_fits_no_header_is_refused(server, key):
    with pytest.raises(UserError, match="Copy it again"):
        connect(server, key)


def test_retries_count_against_the_rate_limit(server, tmp_path):
    with fault_proxy(server, [Fault.THROTTLE] * 8) as proxy:
        arena = connect(proxy.url, limiter=RateLimiter(tmp_path / "limit", 3, window=0.2))
        arena.open_card()
        arena.session(KEYS).send(RESET)
    assert len(proxy.requests) == 10
    assert proxy.busiest(0.2) <= 3


@pytest.mark.slow
def test_a_swarm_in_a_storm_plays_no_action_twice(server):
    rates = dict.fromkeys([Fault.THROTTLE, Fault.BURST, Fault.DROP, Fault.ERROR_AFTER], 0.03)
    with fault_proxy(server) as proxy, ThreadPoolExecutor(30) as pool:
        arena = RemoteArena(proxy.url, KEY, patience=Patience(0.001, 0.005, refusals=50))
        arena.open_card()
        sessions = [arena.session(KEYS) for _ in range(30)]
        list(pool.map(lambda session: session.send(RESET), sessions))
        proxy.rates = rates

        def play(session):
            unknown = 0
            for _ in range(10):
                try:
                    session.send(DOWN)
                except OutcomeUnknown:
                    unknown += 1
            return unknown

        unknown = sum(pool.map(play, sessions))
        [game] = arena.close_card()["environments"]
    assert [run["actions"] for run in game["runs"]] == [10] * 30
    assert 0 < unknown == sum(r.fault in (Fault.DROP, Fault.ERROR_AFTER) for r in proxy.requests)
