"""One game with a trainer's policy in the seat. The graph plays in a thread of its own."""

import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BytesIO
from queue import Empty, SimpleQueue

from langchain_core.messages import AIMessage
from PIL import Image

from arcloom.arena.score import level_score
from arcloom.chat.conversation import Conversation
from arcloom.journal.journal import Journal
from arcloom.log.events import Ended
from arcloom.log.transcript import current_conversation, read_message
from arcloom.models.providers import Providers
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.run.endings import Ending, ending_for, ending_of
from arcloom.run.runner import Job, play_game
from arcloom.run.runs import Run
from arcloom.run.watchdog import TICK_SECONDS
from arcloom.runtime.budget import Budget
from arcloom.runtime.context import Context
from arcloom.runtime.signals import Halt
from arcloom.runtime.state import TURN
from arcloom.training.conversations import Json
from arcloom.turns.loop import play_turns

OVER = "The episode is over, and nothing more can be played."
COMPACTED = "The graph began a compaction, and a trainer's conversation can't restart."

type Content = str | list[Json]


@dataclass(frozen=True, slots=True)
class Told:
    """All that the planner has been told since it last spoke."""

    text: str = ""
    pictures: tuple[bytes, ...] = ()

    @property
    def content(self) -> Content:
        """As TRL takes it."""
        images = [{"type": "image", "image": Image.open(BytesIO(png))} for png in self.pictures]
        return [{"type": "text", "text": self.text}, *images] if images else self.text


class Rollout:
    """The two threads take turns, so the attributes stand still between calls."""

    def __init__(self, run: Run, job: Job, levels: int, budget: Budget) -> None:
        self.run, self._job, self._levels, self._budget = run, job, levels, budget
        self.system = ""
        self.tools: list[Json] = []
        self.win_levels = 0
        self.reward = 0.0
        self.ending: Ending | None = None
        self._last_words = Told()
        self._unsaid = ""
        """A request for a summary, which the policy is spared."""
        self._calls: SimpleQueue[AIMessage | None] = SimpleQueue()
        self._told: SimpleQueue[Told] = SimpleQueue()

    def start(self, journal: Journal, providers: Providers) -> Told:
        self._thread = threading.Thread(target=self._play, args=(journal, providers), daemon=True)
        self._thread.start()
        return self._told.get()

    def call(self, tool: str, arguments: Json) -> Told:
        if self.ending:
            return Told(OVER)
        self._calls.put(AIMessage("", tool_calls=[{"id": "", "name": tool, "args": arguments}]))
        return self._told.get()

    def stop(self) -> None:
        self._budget.stop.set()
        self._calls.put(None)
        # The collector may close an episode from any thread, and none can wait for itself.
        if not TURN.get(None) and threading.current_thread() is not self._thread:
            self._thread.join()

    def _play(self, journal: Journal, providers: Providers) -> None:
        job = self._job
        try:
            with self.run.driving():
                ending = play_game(job, self._budget, journal, providers, None, self._turns)
                ending = ending_of("stopped") if self._budget.stop.is_set() else ending
                with self.run.log(job.play) as log:
                    log.add(Ended(status=ending.status, reason=ending.reason))
        except Exception as error:
            ending = ending_for(error, job.settings, job.folder)
        self.ending, last = ending, self._last_words
        text = last.text.removesuffix(self._unsaid).rstrip()
        self._told.put(replace(last, text=f"{text}\n{OVER}".lstrip()))

    def _turns(self, context: Context, spec: GraphSpec) -> Ended:
        context.policy = self._reply
        context.gate.last_level = self._job.play.level - 1 + self._levels
        ended = play_turns(context, spec)
        self._last_words = self._take_stock(context.conversation())
        return ended

    def _reply(self, chat: Conversation, tool_choice: str | None) -> AIMessage:
        if tool_choice == "none":
            request = current_conversation(chat.context.log, chat.role)[-1]
            self._unsaid = read_message(request.event.message).text
            raise Halt("done", COMPACTED)
        self.tools = list(chat.tools)
        self.system = chat.plain[0].text if chat.plain[0].speaker == "system" else ""
        self._told.put(self._take_stock(chat))
        with chat.context.gate.controls.waiting():
            while True:
                with suppress(Empty):
                    if reply := self._calls.get(timeout=TICK_SECONDS):
                        return reply
                chat.context.gate.mind_run()

    def _take_stock(self, chat: Conversation) -> Told:
        context, play = chat.context, self._job.play
        seen, spent = context.history.latest.step.observation, context.log.level_actions()
        self.win_levels, baselines = seen.win_levels, dict(enumerate(play.game.baselines or ()))
        own = range(play.level - 1, max(seen.win_levels, play.level))[: self._levels]
        won = [level for level in own if level < min(seen.levels_completed, len(spent))]
        self.reward = sum(level_score(baselines.get(n), spent[n]) for n in won) / len(own)
        spoke = [n for n, said in enumerate(chat.plain) if said.speaker in ("system", "ai")]
        told = chat.plain[max(spoke, default=-1) + 1 :]
        names = [name for said in told for name in said.pictures][::-1][: chat.max_pictures][::-1]
        return Told("\n".join(said.text for said in told), tuple(map(context.log.picture, names)))
