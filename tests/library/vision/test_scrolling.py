import numpy as np

from arcloom.vision.objects.things import CLEAR
from arcloom.vision.words.describe import animation_lines, scrolled_scene
from tests.library.vision.boards import HERO, HOOK, Film, block, draw


def world():
    rng = np.random.default_rng(1)
    rocks = [
        (int(x), int(y), block(int(colour), int(width), int(height)))
        for x, y, colour, width, height in rng.integers(
            (0, 0, 5, 2, 2), (200, 100, 9, 9, 9), (110, 5)
        )
        if not 22 <= y <= 40
    ]
    return draw(*rocks, on=np.full((100, 200), 3, np.uint8))


WORLD = world()
PANEL = (1, 1, block(0, 5, 3))


def view(x, y=0):
    """The camera keeps the hero in the middle, and a panel stays in the corner."""
    return draw((30, 32, HERO), PANEL, on=WORLD[y : y + 64, x : x + 64])


def test_the_camera_is_followed_and_moves_are_told_on_the_map():
    film = Film(view(0))
    rock = next(t for t in film.first.things if 30 < t.x < 50 and t.y > 44 and t.box.y1 < 60)
    film.show(view(4))
    hero = film.id_at(30, 32)

    line = film.tell(view(8, 2))

    assert (
        line
        == f"view scrolled right 4 down 2; #{hero} right 4 down 2 on the map, to 30,32 on screen"
    )
    assert film.latest.origin == (8, 2)
    assert film.id_at(rock.point[0] - 8, rock.point[1] - 2) == rock.id


def test_a_thing_that_left_the_view_comes_back_with_its_id():
    film = Film(view(0))
    rock = next(t for t in film.first.things if 8 < t.x < 20 and t.y > 44 and t.box.y1 < 60)
    for x in (15, 30, 15, 0):
        film.show(view(x))
    assert film.id_at(*rock.point) == rock.id


def test_the_map_holds_the_scenery_with_one_hero_and_no_panel():
    film = Film(view(0))
    for x in range(10, 101, 10):
        film.show(view(x))
    pixels = film.latest.map.pixels
    seen = pixels != CLEAR
    assert pixels.shape == (64, 164)
    assert seen.mean() > 0.99
    assert (pixels == draw((130, 32, HERO), on=WORLD)[:64, :164])[seen].all()


def test_a_pan_longer_than_the_board_is_added_up_from_its_frames():
    film = Film(view(0))
    assert film.show(*[view(x) for x in range(10, 91, 10)]).scroll == (90, 0)


def test_a_large_piece_that_slides_is_no_scroll():
    def board(x):
        return draw((x, 0, "/".join(["aaa/a0a/aaa"] * 21)), (5, 40, HOOK), (50, 10, HERO))

    assert Film(board(30)).show(board(33)).scroll is None


def test_an_animation_gives_the_path_with_its_bends():
    film = Film(draw((7, 10, HERO)))
    film.show(draw((10, 10, HERO)))
    route = [(13, 10), (16, 10), (16, 13), (16, 16)]
    assert film.tell(*[draw((x, y, HERO)) for x, y in route]).endswith("via 16,10 to 16,16")
    (path,) = film.latest.animation.paths
    assert path.points == ((10, 10), (16, 10), (16, 16))


def test_what_shows_only_in_between_is_named_in_the_line():
    still, lit = draw((10, 10, HERO)), draw((10, 10, HERO), (40, 40, HOOK))
    film = Film(still)
    line = film.tell(still, lit, still, lit, still)
    assert line == "no-op | 5 frames, briefly red in 40:43,40:44, 2 times"
    assert animation_lines(film.latest.animation, {})[1].startswith("frames 1-3 only: red")
    assert film.show(still).animation is None


def test_a_straight_walk_gets_no_mark():
    film = Film(draw((7, 10, HERO)))
    film.show(draw((10, 10, HERO)))
    line = film.tell(*[draw((x, 10, HERO)) for x in (13, 16, 19)])
    assert line == f"#{film.id_at(19, 10)} right 9 to 19,10"


def test_what_a_scroll_brought_into_view_is_told():
    film = Film(view(0))
    percept = film.show(draw((55, 25, "ee/e."), on=view(12)))
    text = scrolled_scene(percept, (0, 0), {})
    assert text.startswith("came into view: ")
    assert f"#{film.id_at(55, 25)} 55,25" in text


def test_the_map_keeps_no_outline_of_where_the_hero_stood():
    def outlined(x):
        return draw((29, 31, block(5, 5, 5)), (30, 32, HERO), on=WORLD[:64, x : x + 64])

    film = Film(outlined(0))
    for x in range(10, 101, 10):
        film.show(outlined(x))
    assert (film.latest.map.pixels[31:36, 49:120] == WORLD[31:36, 49:120]).all()


def test_a_view_that_jumps_by_nearly_its_width_is_a_new_scene():
    film = Film(view(0))
    assert [film.tell(view(x)) for x in (58, 116, 56)] == ["the scene is new"] * 3
