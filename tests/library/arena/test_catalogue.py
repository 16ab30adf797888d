import pytest

from arcloom.arena.catalogue import describe_game, find_game, select_games
from arcloom.arena.errors import UserError
from arcloom.arena.types import GameInfo

NEW, OLD, TILE, TREK = GAMES = [*map(GameInfo, ["keys-v2", "keys-v1", "tile-v1", "trek-v1"])]


@pytest.mark.parametrize(("name", "game"), [("keys", NEW), (" KEYS ", NEW), ("Keys-V1", OLD)])
def test_a_game_goes_by_its_name_or_id(name, game):
    assert find_game(GAMES, name) == game


@pytest.mark.parametrize(
    ("games", "name", "advice"),
    [
        (GAMES, "kyes", "Did you mean keys"),
        (GAMES, "keys-v9", "Did you mean keys-v2 or keys-v1"),
        (GAMES, "zzzz", "On offer: keys, tile, trek"),
        ([], "keys", "games pull"),
    ],
)
def test_a_wrong_name_gets_advice(games, name, advice):
    with pytest.raises(UserError, match=advice):
        find_game(games, name)


@pytest.mark.parametrize(
    ("prefixes", "chosen"),
    [([], [NEW, TILE, TREK]), (["t"], [TILE, TREK]), ([" TR, keys-v1,", "trek"], [OLD, TREK])],
)
def test_prefixes_select_one_version_of_each_game(prefixes, chosen):
    assert select_games(GAMES, prefixes) == chosen


def test_versions_that_are_each_named_are_all_selected():
    assert select_games(GAMES, ["keys-v1,keys-v2"]) == [NEW, OLD]


def test_a_prefix_that_matches_nothing_is_refused():
    with pytest.raises(UserError, match="'x'"):
        select_games(GAMES, ["t,x"])


def test_metadata_may_leave_things_out():
    assert describe_game({"game_id": "keys-v2", "title": None, "tags": None}) == NEW
