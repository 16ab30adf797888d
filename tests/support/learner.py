"""Scripted models that win the first level of `keys` only once they have been told how."""

import re

from arcloom import ScriptedModel
from tests.support.solutions import SOLUTIONS

LESSON = "Go left first, says the oracle."


def learner(*, writes=True):
    """It plays one action a call. If it `writes`, it leaves the lesson that it lacked."""

    def script(texts):
        # Its own lesson is of no use to it until a later play.
        knows = any(LESSON in text for text in texts[:2])
        if writes and not knows and len(texts) == 2:
            return "observe", {"observation": LESSON}
        step = int(re.findall(r"^Step (\d+)\. Level", "\n".join(texts), re.MULTILINE)[-1])
        name = SOLUTIONS["keys"][0][step % 7].name if knows else f"ACTION{1 + step % 2}"
        return "act", {"steps": [{"action": name}]}

    return ScriptedModel(script=script)
