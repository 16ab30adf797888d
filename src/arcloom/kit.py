"""The library's parts that the five folders are built from. All are public, as `arcloom`'s are."""

from arcloom.arena.types import SIZE
from arcloom.chat.calls import Answer, run_calls
from arcloom.chat.chat import Chat
from arcloom.chat.consultation import Consultation
from arcloom.chat.journal_news import JournalNews, entry_line, statement
from arcloom.explorer import play as explorer
from arcloom.files import write as write_whole
from arcloom.journal.entries import MAX_TEXT, OBSERVATION, Belief, Entry, plain_words
from arcloom.log.transcript import said_in
from arcloom.models.failures import Overflow
from arcloom.models.repair import NO_REPLY, excerpt
from arcloom.rewiring.trials import Revision, Trials, last_review
from arcloom.runtime.batches import listing, play_batch, report
from arcloom.runtime.drawing import board_picture, plain_picture
from arcloom.runtime.evidence import read_rule
from arcloom.runtime.gate import MAX_BATCH
from arcloom.runtime.signals import Halt, TurnOver
from arcloom.runtime.step_lines import line_of, step_lines
from arcloom.runtime.views import View, view_of
from arcloom.turns.player import status_line
from arcloom.vision.words.describe import lookalikes, relations, scene, scrolled_scene
from arcloom.worlds.choosing import model_passes, model_source, use_model
from arcloom.worlds.sandbox.kernel import Kernel
from arcloom.worlds.sandbox.selfcheck import python_is_on

__all__ = [
    "MAX_BATCH",
    "MAX_TEXT",
    "NO_REPLY",
    "OBSERVATION",
    "SIZE",
    "Answer",
    "Belief",
    "Chat",
    "Consultation",
    "Entry",
    "Halt",
    "JournalNews",
    "Kernel",
    "Overflow",
    "Revision",
    "Trials",
    "TurnOver",
    "View",
    "board_picture",
    "entry_line",
    "excerpt",
    "explorer",
    "last_review",
    "line_of",
    "listing",
    "lookalikes",
    "model_passes",
    "model_source",
    "plain_picture",
    "plain_words",
    "play_batch",
    "python_is_on",
    "read_rule",
    "relations",
    "report",
    "run_calls",
    "said_in",
    "scene",
    "scrolled_scene",
    "statement",
    "status_line",
    "step_lines",
    "use_model",
    "view_of",
    "write_whole",
]
