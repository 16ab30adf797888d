"""The far side of the seat: makes the planner's calls from another process, and reads the replies.

All that it shows comes from the planner's logged conversation, so it can show nothing extra.
"""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arcloom.arena.errors import UserError
from arcloom.control.rewiring import rewire, spec_in_force
from arcloom.log.events import Offered, Said
from arcloom.log.facts import PAUSED, SEAT_WAITING, SEATED, SYSTEM_PROMPT
from arcloom.log.game_log import GameLog, Logged
from arcloom.log.inbox import PAUSE, POLL_SECONDS, SEAT_CALL, STALE
from arcloom.log.transcript import Message, current_conversation, read_message
from arcloom.models.providers import SEAT
from arcloom.results import Tally
from arcloom.rewiring.edits import Edit, SetGraph, SetModel, SetPreset
from arcloom.rewiring.presets import PRESETS, outlined
from arcloom.rewiring.spec.schema import END, PLANNER, STAND_IN, Edge, GraphSpec
from arcloom.run.runs import Play, Run, find_run, run_folders

PERSON = "person"
"""The actor of a press in the workbench."""


@dataclass(frozen=True, slots=True)
class Picture:
    name: str
    png: bytes


@dataclass(frozen=True, slots=True)
class View:
    """What the planner has been told since it last spoke, in order."""

    parts: tuple[str | Picture, ...]
    refused: bool = False

    @property
    def text(self) -> str:
        return "\n".join(part for part in self.parts if isinstance(part, str))


@dataclass(frozen=True)
class Seat:
    run: Run
    play: Play

    @classmethod
    def find(cls, home: Path, run: str | None = None, game: str | None = None) -> "Seat":
        """In the run named, or else in the latest that has a seat."""
        if run:
            found = find_run(home, run)
            return cls(found, found.one_play(game))
        for folder in reversed(run_folders(home)):
            found = Run.open(folder)
            if any(cls(found, play).is_offered() for play in found.record.plays):
                return cls(found, found.one_play(game))
        raise UserError("No run has a seat. Begin one with `arcloom seat start GAME`.")

    def is_taken(self) -> bool:
        with self.run.log(self.play) as log:
            return is_seated(self.run, log)

    def is_offered(self) -> bool:
        """Whether it is taken, or is the planner's model even while no planner runs."""
        with suppress(UserError), self.run.reading(self.play) as log:
            named = spec_in_force(self.run, log).models.get(PLANNER) == SEAT
            return named or is_sitting_down(log) or log.fact(SEATED)
        return False

    def sit(self) -> None:
        """The seat plays from the game's next action, whatever its graph."""
        with self.run.log(self.play) as log:
            if (ended := log.ending()) and ended.status == "won":
                raise UserError("The game is won.")
            log.inbox.post(PAUSE, {"command": "sit", "lasts": not self.run.is_playing(log)})

    def leave(self) -> None:
        """Hand the game back to its graph's player, or to the explorer if it has no other."""
        with self.run.log(self.play) as log:
            if not self._will_be_asked(log):
                raise UserError("Nobody is in the seat.")
            spec = spec_in_force(self.run, log)
            if spec.is_the_seats:
                edits = [] if STAND_IN in spec.models else [_to_the_explorer(spec)]
                for edit in (*edits, SetModel()):
                    (answer,) = rewire(self.run, edit, self.play.name, wait=0)
                    if answer.outcome == "refused":
                        raise UserError(answer.reason)
            log.inbox.post(PAUSE, {"command": "leave"})

    def instructions(self) -> str:
        """The planner's system prompt."""
        with self.run.log(self.play) as log:
            self._await_turn(log)
            return log.fact(SYSTEM_PROMPT)

    def tools(self) -> list[dict[str, Any]]:
        """Each has a name, a description and parameters."""
        with self.run.log(self.play) as log:
            self._await_turn(log)
            offers = [
                logged.event for logged in log.events(Offered) if logged.event.role == PLANNER
            ]
        return [tool["function"] for tool in offers[-1].tools] if offers else []

    def status(self) -> View:
        """All since the last board was shown, or the planner last spoke if that was earlier."""
        with self.run.log(self.play) as log:
            self._await_turn(log)
            messages = _conversation(log)
            boards = [i for i, m in enumerate(messages) if m.speaker == "human" and m.pictures]
            spoke = [i for i, message in enumerate(messages) if message.speaker == "ai"]
            start = min(max(boards, default=0), max(spoke, default=0))
            return self._view(log, messages[start:])

    def call(self, tool: str, arguments: dict[str, Any]) -> View:
        with self.run.log(self.play) as log:
            self._check_may_play(log)
            last = log.latest(Said)
            number = log.inbox.post(SEAT_CALL, {"tool": tool, "arguments": arguments})
            reply = log.inbox.await_reply(number, lambda: self._will_be_asked(log))
            log.inbox.answer(number)  # Or a resume would play it, with nobody looking.
            view = self._view(log, _said_after(log, last))
            if reply and "refused" in reply:
                return View((*view.parts, reply["refused"]), refused=True)
            return view

    def press(self, action: dict[str, Any], step: int | None = None) -> None:
        """A person's one action, for the board of `step` alone, or else for the newest.

        It returns once that is played, or is held by a pause. A UserError says why it wasn't.
        """
        with self.run.log(self.play) as log:
            self._check_may_play(log)
            last, step = log.latest(Said), log.last() if step is None else step
            if step != log.last():
                raise UserError(STALE)
            letter = {"tool": "act", "arguments": {"steps": [action]}, "by": PERSON, "step": step}
            number = log.inbox.post(SEAT_CALL, letter)

            def is_over() -> bool:
                return log.last() > step or log.fact(PAUSED) or not self._will_be_asked(log)

            reply = log.inbox.await_reply(number, lambda: not is_over()) or {}
            played = [record.by for record in log.records(step + 1, step + 2)]
            if "refused" not in reply and (played == [PERSON] or (not played and log.fact(PAUSED))):
                return
            log.inbox.answer(number)
            refusals = [message.text for message in _said_after(log, last) if message.refused]
            raise UserError(reply.get("refused") or "".join(refusals[-1:]) or STALE)

    def stop(self) -> None:
        """The game can be resumed."""
        with self.run.log(self.play) as log:
            if self.run.is_playing(log):
                number = log.inbox.post(PAUSE, {"command": "stop"})
                while self.run.is_playing(log):
                    time.sleep(POLL_SECONDS)
                log.inbox.answer(number)

    def _check_may_play(self, log: GameLog) -> None:
        if not self.run.is_playing(log):
            raise UserError(self._ending(log))
        if not self._will_be_asked(log):
            advice = f"`arcloom seat start --run {self.run.name}`"
            raise UserError(f"The seat isn't this game's planner. Take it with {advice}.")
        self._check_not_paused(log)

    def _check_not_paused(self, log: GameLog) -> None:
        # In this order, since a letter is answered only after the fact that it sets.
        if not log.inbox.unread(PAUSE) and log.fact(PAUSED):
            advice = f"`arcloom pause {self.run.name} --continue`"
            raise UserError(f"The game is paused. Go on with {advice}.")

    def _await_turn(self, log: GameLog) -> None:
        while not log.fact(SEAT_WAITING) and self._will_be_asked(log):
            self._check_not_paused(log)
            time.sleep(POLL_SECONDS)

    def _will_be_asked(self, log: GameLog) -> bool:
        """The game may go to another player at any moment."""
        return (is_sitting_down(log) or is_seated(self.run, log)) and self.run.is_playing(log)

    def _view(self, log: GameLog, messages: list[Message]) -> View:
        told = [message for message in messages if message.speaker in ("human", "tool")]
        parts: list[str | Picture] = []
        for message in told:
            parts += [message.text, *(Picture(n, log.picture(n)) for n in message.pictures)]
        if not self.run.is_playing(log):
            parts.append(self._ending(log))
        return View(tuple(parts), any(message.refused for message in told))

    def _ending(self, log: GameLog) -> str:
        game = Tally(self.play).result(log, live=False)
        text = (
            f"The game has ended: {game.status}, with {game.levels_completed} of"
            f" {game.win_levels} levels won in {game.actions} actions. {game.reason}"
        ).strip()
        if game.status in ("stopped", "failed"):
            text += f" To go on: arcloom seat start --run {self.run.name}"
        return text


def is_seated(run: Run, log: GameLog) -> bool:
    """Whether the seat plays the game: because it was taken, or as the graph's planner."""
    return log.fact(SEATED) or spec_in_force(run, log).is_the_seats


def is_sitting_down(log: GameLog) -> bool:
    """Whether the game has yet to hear that the seat is taken."""
    return any(letter.body["command"] == "sit" for letter in log.inbox.unread(PAUSE))


def _to_the_explorer(spec: GraphSpec) -> Edit:
    """In a graph that the user has made or changed, only the node that proposes gives way."""
    planners, explorer = spec.doing("proposes"), outlined("explorer")
    if not planners or (spec.as_written and spec.source in PRESETS):
        return SetPreset(name="explorer")
    nodes = spec.nodes | dict.fromkeys(planners, explorer.nodes[explorer.doing("acts")[-1]])
    edges = [edge for edge in spec.edges if edge.source not in planners]
    edges += [Edge(source=name, target=END) for name in planners]
    return SetGraph(spec=spec.but(nodes=nodes, edges=tuple(edges)))


def _said_after(log: GameLog, last: Logged[Said] | None) -> list[Message]:
    said = log.events(Said, after=last.number if last else 0)
    return [read_message(logged.event.message) for logged in said if logged.event.role == PLANNER]


def _conversation(log: GameLog) -> list[Message]:
    return [read_message(logged.event.message) for logged in current_conversation(log, PLANNER)]
