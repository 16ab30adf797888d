"""The run's one scorecard: opening it, going on with it, and deciding whether to close it."""

from dataclasses import dataclass, replace

from arcloom.arena.disguise import disguised
from arcloom.arena.errors import CardExpired, UserError
from arcloom.arena.interface import Session
from arcloom.arena.remote import RemoteArena
from arcloom.arena.score import baselines_in
from arcloom.log.events import Notice
from arcloom.log.facts import TICKET
from arcloom.log.game_log import GameLog
from arcloom.run.progress import Progress
from arcloom.run.rebuild import rebuild_remotely
from arcloom.run.runs import Play, Run
from arcloom.runtime.budget import Budget
from arcloom.settings import Settings


@dataclass(frozen=True)
class Scorecard:
    run: Run
    settings: Settings
    arena: RemoteArena

    def take_up(self, progress: Progress, *, new: bool) -> None:
        """Go on with the run's card, or open one. With `new`, its games move to another."""
        record = self.run.record
        was_open = record.card is not None
        if record.card:
            self.arena.use_card(record.card)
            if self.arena.card_is_open():
                # A move that was interrupted goes on to the card that it began with.
                if not new or any(progress.is_left_behind(p, record.card) for p in record.plays):
                    return
                self.arena.close_card()
        if (progress.cards or (was_open and self.settings.competition)) and not new:
            record.card = None
            self.run.save()
            raise self._gone(expired=was_open)
        tags = [tag.strip() for tag in self.settings.tags.split(",") if tag.strip()]
        record.card = self.arena.open_card(tags, competition=self.settings.competition)
        record.scorecard = None
        self.run.save()

    def session(self, play: Play, log: GameLog, budget: Budget) -> Session:
        """The game as its log leaves it. One from an earlier card is first replayed onto this."""
        card = self.run.record.card
        assert card
        ticket = log.fact(TICKET) if log.last() >= 0 else None
        if ticket is None or ticket["card_id"] == card["card_id"]:
            return disguised(self.arena.session(play.game, play.seed, ticket), play.disguise)
        log.add(Notice(text=f"Replaying {log.last():,} actions onto the new scorecard."))
        # The log keeps the old ticket until the end, so a replay that is cut off starts over.
        session = rebuild_remotely(self.arena, play, log, budget)
        log.set_fact(TICKET, session.ticket)
        return disguised(session, play.disguise)

    def close(self) -> None:
        """Keep what the server says, and score by the baselines that it used."""
        record = self.run.record
        assert record.card
        self.arena.use_card(record.card)
        record.scorecard, record.card = self.arena.close_card(), None
        used = baselines_in(record.scorecard or {})
        record.plays = [
            play.model_copy(update={"game": replace(play.game, baselines=used[play.game.game_id])})
            if play.remote and play.game.game_id in used
            else play
            for play in record.plays
        ]
        self.run.save()

    def _gone(self, *, expired: bool) -> Exception:
        fate = "has expired, as a card does after 15 idle minutes" if expired else "is closed"
        problem = f"The scorecard of {self.run.name} {fate}."
        if self.settings.competition:
            return CardExpired(f"{problem} Competition mode allows no other, so the run is over.")
        command = f"arcloom resume {self.run.name} --new-card"
        return UserError(f"{problem} To replay its games onto a new one and go on: {command}")


def open_card_notice(run: Run) -> str:
    """What to tell the user once the run has ended; empty if its card is closed."""
    if run.record.card is None:
        return ""
    return (
        f"Scorecard {run.record.card['card_id']} is still open, and closes itself after 15 idle "
        f"minutes. To close it now: arcloom resume {run.name} --close-card"
    )
