"""What a run's record and logs say about the conditions that it was played under."""

from typing import Any

from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.journal.events import JOURNAL_READ, JournalFound
from arcloom.log.events import (
    Dispositions,
    GraphVersion,
    Hinted,
    ModelCall,
    Offered,
    Sandboxed,
    Started,
    Verified,
)
from arcloom.log.game_log import GameLog, Logged
from arcloom.records.timing import Span, Timing, covered, sittings, timing_of
from arcloom.results import RunResult, Tally, Usage, damaged_result
from arcloom.run.runs import Play, Run
from arcloom.training.credit import SEAT


class Conditions(BaseModel):
    """Of one play. `sandbox` lists each state that it was in, and is empty if no Python ran."""

    play: str
    remote: bool
    earlier_entries: int = 0
    sandbox: list[str] = []
    live_hints: int = 0
    graph_versions: int = 0
    unknown_steps: int = 0
    verified: Verified | None = None
    tools: list[str] = []
    """Those that the planner or the seat was offered."""
    seconds: float = 0.0
    dispositions: Dispositions | None = None
    """The explorer's newest."""
    read_journal: bool = False
    """Whether the player was given an entry from outside its run."""
    spent: dict[str, float] = {}
    """In actions, tokens, generated tokens and dollars."""
    wins: list[dict[str, float]] = []
    """What it had spent when it won each level."""


class Summary(RunResult):
    """A run's result with all else that is known of it. `plays` is in the order of `games`."""

    live: bool
    record: dict[str, Any]
    plays: list[Conditions]
    roles: dict[str, Usage]
    timing: Timing
    estimated_calls: int
    """The calls whose tokens the server didn't count."""

    @property
    def journal(self) -> str:
        return "warm" if any(play.earlier_entries for play in self.plays) else "cold"

    @property
    def sandbox(self) -> str:
        states = {state for play in self.plays for state in play.sandbox}
        return ", ".join(sorted(states)) or "never started"


def summarise(run: Run) -> Summary:
    """A damaged log is marked in its game's result. If all are, that is a UserError."""
    live, games, plays = run.is_live(), [], []
    calls: list[ModelCall] = []
    spans: list[Span] = []
    for play in run.record.plays:
        try:
            with run.reading(play) as log:
                game = Tally(play).result(log, live=live)
                own = sittings(log, play.origin.event if play.origin else 0)
                paid = [at for at in log.events(ModelCall) if at.event.model != SEAT]
                conditions = _conditions(play, log, covered(own), paid)
                calls += [at.event for at in paid]
                spans += own
        except UserError as error:
            game = damaged_result(play, error)
            conditions = Conditions(play=play.name, remote=play.remote)
        games.append(game)
        plays.append(conditions)
    if games and all(game.damaged for game in games):
        raise UserError(games[0].reason)
    roles: dict[str, Usage] = {}
    for call in calls:
        roles.setdefault(call.role, Usage()).count(call)
    return Summary(
        **dict(RunResult.of(run.name, games)),
        live=live,
        # An open card's ticket holds cookies, which are for resuming and not for showing.
        record=run.record.model_dump(mode="json", exclude={"card"}),
        plays=plays,
        roles=roles,
        timing=timing_of(spans, calls),
        estimated_calls=sum(call.estimated for call in calls),
    )


def _conditions(
    play: Play, log: GameLog, seconds: float, calls: list[Logged[ModelCall]]
) -> Conditions:
    records = log.records()
    last_steps = {record.level: record.index for record in records[1:]}
    won = range(play.level - 1, records[-1].levels_completed if records else 0)
    earlier = max((at.event.earlier_entries for at in log.events(Started)), default=0)
    verdict, explorer = log.latest(Verified), log.latest(Dispositions)
    offers = [at.event.tools for at in log.events(Offered) if at.event.role == "planner"]
    return Conditions(
        play=play.name,
        remote=play.remote,
        earlier_entries=earlier,
        sandbox=sorted({logged.event.state for logged in log.events(Sandboxed)}),
        live_hints=len(log.events(Hinted)),
        graph_versions=len(log.events(GraphVersion)),
        unknown_steps=sum(not record.known for record in records),
        verified=verdict.event if verdict else None,
        tools=list(dict.fromkeys(tool["function"]["name"] for offer in offers for tool in offer)),
        seconds=seconds,
        dispositions=explorer.event if explorer else None,
        # Earlier releases logged only that there were some to read.
        read_journal=log.fact(JOURNAL_READ) or bool(earlier and not log.latest(JournalFound)),
        spent=_spent(max(log.last(), 0), calls),
        wins=[
            _spent(step, [call for call in calls if call.step < step])
            for step in (last_steps.get(level, 0) for level in won)
        ],
    )


def _spent(actions: int, calls: list[Logged[ModelCall]]) -> dict[str, float]:
    generated = sum(call.event.output_tokens for call in calls)
    return {
        "actions": actions,
        "tokens": generated + sum(call.event.input_tokens for call in calls),
        "generated tokens": generated,
        "dollars": sum(call.event.cost or 0.0 for call in calls),
    }
