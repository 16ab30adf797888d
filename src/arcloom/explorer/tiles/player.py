"""Plays by the tile model for as long as that is true to the game and has something to try."""

from arcloom.arena.types import CLICK, INTERACT, RESET, SIZE, Action
from arcloom.explorer.dispositions import Dispositions
from arcloom.explorer.limits import Limits
from arcloom.explorer.thresholds import (
    CLICKED_COPIES,
    DOUBT_FADE,
    HOPELESS_DOUBT,
    MAX_DOUBT,
    ROUND,
)
from arcloom.explorer.tiles.avatar import Steering
from arcloom.explorer.tiles.goals import Goals
from arcloom.explorer.tiles.kinds import Kinds
from arcloom.explorer.tiles.level import Level
from arcloom.explorer.tiles.model import Input, Model
from arcloom.explorer.tiles.pilot import Pilot
from arcloom.explorer.tiles.planner import Planner
from arcloom.explorer.tiles.reader import Sprites
from arcloom.explorer.tiles.state import STEPS, State, TooLarge, places_of
from arcloom.runtime.gate import Move
from arcloom.vision.percept import Percept


class TilePlayer:
    def __init__(self, dispositions: Dispositions) -> None:
        self.steering = Steering()
        self.pilot: Pilot | None = None
        """None until the avatar has been seen to move on this level."""
        self.steps: dict[int, Input] = {}
        """Those on which the avatar went just where it was steered, each with its key."""
        self._dispositions = dispositions
        self._doubt, self._share, self._playing = 0.0, 0.5, False
        self._forget()

    @property
    def is_trusted(self) -> bool:
        return self._doubt <= MAX_DOUBT * self._dispositions.trust

    def begin_level(self, opening: Percept) -> None:
        self.pilot, self._opening, self._last = None, opening, opening
        self.steering.begin_level()
        self._doubt /= 2
        self._actions = 0

    def learn(self, percept: Percept, *, lost: bool, refills: bool) -> None:
        """`lost` where the action isn't known to be what led to this board."""
        try:
            if self._doubt <= HOPELESS_DOUBT:
                self._learn(percept, lost, refills)
        except TooLarge:
            self._forget()
            self.pilot, self._doubt = None, HOPELESS_DOUBT + 1
        self._last = percept

    def learn_win(self, percept: Percept) -> None:
        self._share += (self._playing - self._share) / 2
        if self.pilot and self.is_trusted and (key := self._input(percept.step.action)):
            level = self.pilot.level
            try:
                self.goals.explain_win(
                    level, key, level.winning_state(key, percept), percept.step.index
                )
            except TooLarge:
                self._forget()

    def bar_here(self) -> None:
        """Its plans can't avoid a veto, so it gives way if it keeps meeting them."""
        self._doubt += 1
        if self.pilot:
            self.pilot.plan.clear()

    def choose(self, limits: Limits) -> Move | None:
        move = self._choose(limits)
        self._playing = move is not None
        return move

    def _choose(self, limits: Limits) -> Move | None:
        if not self.is_trusted:
            return None
        if (pilot := self.pilot) is None:
            probe = self.steering.probe(self._last)
            return Move(probe, why="Find the avatar.") if probe and limits.allows(probe) else None
        if not (pilot.still_holds() and limits.allows(self._action(pilot.plan[0]))):
            pilot.plan.clear()
            rounds, actions = divmod(self._actions, ROUND)
            if actions < ROUND * self._share ** (1 + rounds):
                pilot.replan(self._planner(pilot.level, limits), limits)
        self._actions += 1
        if not (pilot.plan and pilot.aim):
            return None
        key, state = pilot.plan[0], pilot.level.state
        if key == RESET.id:
            return Move(RESET, why=f"Start again, to {pilot.aim.words}.")
        forecast = self.model.forecast(state, key)
        claim = "change" if forecast.known and forecast.state.place != state.place else ""
        return Move(self._action(key), claim, f"Go {len(pilot.plan)}, to {pilot.aim.words}.")

    def _forget(self) -> None:
        self.model, self.sprites, self.goals = Model(Kinds()), Sprites(), Goals()

    def _learn(self, percept: Percept, lost: bool, refills: bool) -> None:
        action = percept.step.action
        self.model.turns = INTERACT in percept.step.observation.available
        if self.pilot is None:
            unusable = lost or percept.restarted or percept.died
            if unusable or not (seen := self.steering.see(self._last, percept)):
                return
            self.pilot = Pilot(Level(self.model, self.sprites, self._opening, seen), self.goals)
        level, key = self.pilot.level, 0 if lost else self._input(action)
        before, self.model.step = level.state, percept.step.index
        if percept.died:
            if key and level.die(key):
                self._doubt += self._dispositions.alertness
            self.pilot.plan.clear()
            return
        if not key:
            level.restart(percept, reset=action == RESET)
        elif (held := level.follow(key, percept, refills=refills)) is False:
            self._doubt += self._dispositions.alertness
        elif held and level.state != before:
            self._doubt *= DOUBT_FADE
        if level.state.place - before.place == STEPS.get(key):
            self.steps[percept.step.index] = key
        self.pilot.note(before, key)

    def _planner(self, level: Level, limits: Limits) -> Planner:
        offered, steering = self._last.step.observation.available, self.steering
        by_clicks = steering.points or bool(steering.buttons)
        keys = [key for key in (*STEPS, INTERACT) if key in offered or (by_clicks and key in STEPS)]
        keys = [key for key in keys if limits.allows(self._action(key))]
        effects, special = self.model.effects.known, self.model.kinds.special

        def inputs(state: State) -> list[Input]:
            if by_clicks or CLICK not in offered:
                return keys
            census = level.experiments.census(state.tiles)
            kinds = [k for k, _ in census if special[k] and effects.get(("click", k), True)]
            places = [p for kind in kinds for p in places_of(state.tiles, kind)[:CLICKED_COPIES]]
            return keys + [
                -p for p in places if p in level.view.pixels and limits.allows(self._action(-p))
            ]

        return Planner(self.model, inputs, limits.life, self._dispositions.curiosity)

    def _input(self, action: Action | None) -> Input:
        """0 for an action that the model has no rules for."""
        if action is None or self.pilot is None:
            return 0
        level = self.pilot.level
        key = self.steering.key_of(action, level.view.grid.middle(level.state.place))
        if key == CLICK and action.x is not None and action.y is not None:
            place = level.view.grid.place(action.x, action.y)
            return -place if place in level.view.pixels else 0
        return key if key <= INTERACT else 0

    def _action(self, key: Input) -> Action:
        assert self.pilot
        grid, avatar = self.pilot.level.view.grid, self.pilot.level.state.place
        if key < 0:
            return Action(CLICK, *(min(SIZE - 1, max(0, n)) for n in grid.middle(-key)))
        return self.steering.action_of(key, grid.middle(avatar), grid.pitch)
