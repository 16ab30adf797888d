import pytest

from arcloom.arena.types import CLICK, Action
from arcloom.explorer.brain import Idea
from arcloom.explorer.dispositions import Dispositions
from arcloom.explorer.hypotheses import hypotheses
from arcloom.explorer.tiles.state import OUTSIDE, WIDTH
from arcloom.explorer.tiles.tree import Case, Example, Outcome
from tests.library.explorer.rooms import MARGIN, TILE, WORLDS, Rooms
from tests.library.explorer.worlds import STEPS, Table


def claims(table):
    return [hypothesis.claim for hypothesis in hypotheses(table.brain)]


@pytest.mark.parametrize(
    ("mechanic", "most", "told"),
    [
        ("pushing", 30, "can be pushed"),
        ("carrying", 70, "can change the avatar's look"),
        ("keys", 35, "vanishes when walked on"),
        ("gems", 40, "cover or clear every magenta"),
        ("lever", 40, "stand on the green"),
        ("ice", 40, "lets the avatar slide on"),
        ("gravity", 25, "lets the avatar fall down"),
        ("patrol", 30, "move the avatar"),
        ("twins", 30, "stand on the green"),
    ],
)
def test_the_first_level_teaches_a_mechanic_and_the_second_is_planned(mechanic, most, told):
    table = Table(WORLDS[mechanic]()).play(150)
    assert table.won and table.level_actions[1] <= most
    assert any(told in claim for claim in claims(table))


def test_only_the_keys_that_the_avatar_has_obeyed_are_told():
    table = Table(Rooms("...#... .@....* ...#..."))
    for id_ in (4, 4, 3, 4):
        table.send(Action(id_))
    (steering,) = [claim for claim in claims(table) if "move the avatar" in claim]
    assert steering.endswith("one tile left with ACTION3, right with ACTION4.")


def test_no_forecast_leaves_the_places_whatever_the_edge_has_seemed_to_do():
    table = Table(Rooms("*....#....* .@...#...&. .....#..... .....#....."))
    for id_ in (4, 2, 4, 2, 3, 1, 4):
        table.send(Action(id_))
    model, state = table.brain.tiles.model, table.brain.tiles.pilot.level.state
    assert len(model.actors.steered(state)) == 2
    case = Case(state.tiles, state.place, 1, state.look, state.tiles)
    for outcome in (Outcome(moves=True), Outcome(dies=True), Outcome(moves=True)):
        model.rules.learn(OUTSIDE, Example(case, outcome, 0))
    state = state._replace(tiles=bytes(kind and model.rules.floor for kind in state.tiles))
    for _ in range(WIDTH):
        forecast = model.forecast(state, 2)
        state = forecast.state._replace(place=state.place) if forecast.dies else forecast.state
    assert all(state.tiles[place] for place in model.actors.steered(state))


def test_the_search_over_whole_boards_is_slower_at_pushing():
    assert not Table(WORLDS["pushing"](), without=[Idea.TILES]).play(50).won


def test_an_avatar_may_be_steered_by_clicking_beside_it():
    class Pointed(Rooms):
        def act(self, action):
            ((x, y),) = self.where["@"]
            dx, dy = (action.x - MARGIN) // TILE - x, (action.y - MARGIN) // TILE - y
            key = max(STEPS, key=lambda key: STEPS[key][0] * dx + STEPS[key][1] * dy)
            return super().act(Action(key)) if dx or dy else None

    world = Pointed("...#... .@.D..* ...#... k..#...")
    world.available = (CLICK,)
    table = Table(world).play(80)
    assert table.won
    assert any(claim.startswith("A click beside it moves") for claim in claims(table))


@pytest.mark.parametrize("dial", ["trust", "alertness"])
def test_the_model_gives_way_sooner_with_less_trust_or_more_alertness(dial):
    class Erratic(Rooms):
        """Every third key does the opposite."""

        presses = 0

        def act(self, action):
            self.presses += 1
            opposite = {1: 2, 2: 1, 3: 4, 4: 3}[action.id]
            return super().act(action if self.presses < 5 or self.presses % 3 else Action(opposite))

    def actions_trusted(value):
        world = Erratic("......#* ......## ..@..... ........ ........")
        table = Table(world, dispositions=Dispositions(**{dial: value}))
        while table.brain.tiles.is_trusted and len(table.moves) < 60:
            table.play(1)
        return len(table.moves)

    wary, bold = (0.5, 1.5) if dial == "trust" else (1.5, 0.5)
    assert actions_trusted(wary) < actions_trusted(bold)
