import json
from types import SimpleNamespace

import pytest

from arcloom.arena.errors import UserError
from arcloom.arena.local import LocalArena
from arcloom.arena.rest.download import pull
from arcloom.arena.types import RESET
from arcloom.games import FOLDER
from tests.support.proxy import loopback_server


@pytest.fixture
def site():
    """The hosted API's download routes, which the toolkit's server lacks."""
    pages = {"/api/games": [], "/api/games/anonkey": {"api_key": "anonymous"}}
    for name in ("keys", "tile"):
        pages["/api/games"].append({"game_id": f"{name}-v1"})
        pages[f"/api/games/{name}"] = json.loads((FOLDER / name / "v1/metadata.json").read_text())
        pages[f"/api/games/{name}-v1/source"] = (FOLDER / name / f"v1/{name}.py").read_bytes()

    def answer(path, headers, content):
        if headers["X-API-Key"] not in ("mine", "anonymous") and not path.endswith("anonkey"):
            return 401, b"", None
        page = pages.get(path, b"")
        body = page if isinstance(page, bytes) else json.dumps(page).encode()
        return 200 if path in pages else 404, body, None

    with loopback_server(answer) as url:
        yield SimpleNamespace(url=url, pages=pages)


def files(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


@pytest.mark.parametrize("key", ["mine", ""])
def test_pulled_games_can_be_played(site, tmp_path, key):
    announced = []
    pulled = pull(site.url, key, tmp_path, on_game=announced.append)
    arena = LocalArena([tmp_path])
    assert pulled == announced == arena.games() == LocalArena([FOLDER]).games()[:2]
    assert arena.session(pulled[0]).send(RESET).win_levels == 3


def test_prefixes_choose_games(site, tmp_path):
    pull(site.url, "mine", tmp_path, ["TI"])
    assert files(tmp_path) == ["tile/v1/metadata.json", "tile/v1/tile.py"]


def test_pulling_again_takes_new_baselines(site, tmp_path):
    pull(site.url, "mine", tmp_path)
    site.pages["/api/games/keys"]["baseline_actions"] = [1, 2, 3]
    pull(site.url, "mine", tmp_path)
    assert LocalArena([tmp_path]).games()[0].baselines == (1, 2, 3)


@pytest.mark.parametrize("source", [b"<html>Sign in", b"", b"\0"])
def test_a_bad_download_leaves_the_old_game_and_the_others_go_on(site, tmp_path, source):
    pull(site.url, "mine", tmp_path, ["keys"])
    site.pages["/api/games/keys-v1/source"] = source
    with pytest.raises(UserError, match=r"Pulled 1, but not 1, such as 'keys-v1'"):
        pull(site.url, "mine", tmp_path)
    assert (tmp_path / "keys/v1/keys.py").read_bytes() == (FOLDER / "keys/v1/keys.py").read_bytes()
    assert len(files(tmp_path)) == 4


@pytest.mark.parametrize("name", ["../out", "keys-../../out", "keys-..", "a\\..\\b", "keys-v1\n"])
@pytest.mark.parametrize("field", ["game_id", "class_name"])
def test_names_from_the_server_stay_inside_the_folder(site, tmp_path, field, name):
    site.pages["/api/games/keys"][field] = name
    site.pages["/api/games"] = [{"game_id": "keys-v1"}, {"game_id": name}]
    with pytest.raises(UserError, match="Pulled 0"):
        pull(site.url, "mine", tmp_path / "deep" / "games")
    assert files(tmp_path) == []


def test_a_wrong_key_or_none_gets_advice(site, tmp_path):
    with pytest.raises(UserError, match="Check ARC_API_KEY"):
        pull(site.url, "wrong", tmp_path)
    del site.pages["/api/games/anonkey"]
    with pytest.raises(UserError, match="Set ARC_API_KEY"):
        pull(site.url, "", tmp_path)


def test_a_failed_write_leaves_no_half_game(site, tmp_path):
    (tmp_path / "keys/v1/keys.py").mkdir(parents=True)
    with pytest.raises(UserError, match="Can't write"):
        pull(site.url, "mine", tmp_path)
    assert files(tmp_path) == []
