"""A scripted model with a 27B's speed and faults, on a scaled clock. It proves plumbing, not skill.

python -m benchmarks.weak [--games 20] [--turns 100] [--scale 100] [--games-dir DIR]

The rates are from 16,783 replies in the public logs of sonpham-org/arc-3, on vLLM.
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from arcloom import play
from arcloom.arena.local import LocalArena
from arcloom.games import FOLDER
from tests.support.model import Answer, Raw, completion, count_tokens, model_server, offers, texts

TOKENS_PER_SECOND = 9
TIMEOUT = 300
# Replies average 1,000 tokens, and with this spread 7% take over 300 s.
LOG_MEAN, LOG_SPREAD = 6.3, 1.09
# A streak of the same call begins so often, and has this mean length: about 40% of replies.
STREAK_RATE, STREAK_LENGTH, LONGEST_STREAK = 0.05, 14, 174
FAULTS = {"empty arguments": 0.011, "no call": 0.003, "looping thought": 0.002, "markup": 0.002}
TOKENS_PER_EVENT = 100
AT_ONCE = 10


class Weak:
    """A script for one game. It obeys a JSON schema, as vLLM makes a model do."""

    def __init__(self, seed, scale, seen):
        self._random, self._scale, self._seen = random.Random(seed), scale, seen
        self._last, self._streak = None, 0

    def __call__(self, request):
        tokens = min(int(self._random.lognormvariate(LOG_MEAN, LOG_SPREAD)), request["max_tokens"])
        reply = self._reply(request)
        self._seen["replies"] += 1
        self._seen["over 300 s"] += tokens > TIMEOUT * TOKENS_PER_SECOND
        events = []
        for _ in range(0, tokens, TOKENS_PER_EVENT):
            words = self._random.randbytes(2 * TOKENS_PER_EVENT).hex()
            events += [TOKENS_PER_EVENT / TOKENS_PER_SECOND / self._scale]
            events += [{"choices": [{"delta": {"reasoning": words}}]}]
        return Raw([*events, completion(reply, count_tokens(request))])

    def _reply(self, request):
        if not offers(request, "act"):
            return Answer("Summary\nI was trying things.")
        if "response_format" in request:
            self._seen["forced by schema"] += 1
            self._streak = 0
            schema = request["response_format"]["json_schema"]["schema"]
            return Answer(json.dumps(self._fitting(schema)))
        if not self._streak and self._last and self._random.random() < STREAK_RATE:
            self._streak = min(1 + int(self._random.expovariate(1 / STREAK_LENGTH)), LONGEST_STREAK)
        if self._streak:
            self._streak -= 1
            self._seen["repeats"] += 1
            return self._last
        self._last = self._faulty(self._fresh(request))
        return self._last

    def _fresh(self, request):
        status = next(text for text in texts(request)[::-1] if re.search(r"Step \d+\. Level", text))
        if self._random.random() < 0.2 and "tool_choice" not in request:
            return "think", {"thought": self._random.randbytes(20).hex()}
        action = self._random.choice(re.findall(r"ACTION\d|RESET", status.rpartition("in all.")[2]))
        place = {"x": self._random.randrange(64), "y": self._random.randrange(64)}
        return "act", {"steps": [{"action": action} | (place if action == "ACTION6" else {})]}

    def _faulty(self, made):
        name, arguments = made
        weights = [*FAULTS.values(), 1 - sum(FAULTS.values())]
        (fault,) = self._random.choices([*FAULTS, "sound"], weights)
        self._seen[fault] += 1
        return {
            "empty arguments": Answer(calls=[(name, "")]),
            "no call": Answer("I should look at the board."),
            "looping thought": Answer("The wall is in the way. " * 1_300, finish="length"),
            "markup": Answer(calls=[(f"{name}<|channel|>commentary", arguments)]),
            "sound": Answer(calls=[made]),
        }[fault]

    def _fitting(self, schema):
        if choices := schema.get("anyOf"):
            return self._fitting(self._random.choice(choices))
        if "properties" in schema:
            return {name: self._fitting(inner) for name, inner in schema["properties"].items()}
        if "items" in schema:
            return [self._fitting(schema["items"])]
        return self._random.choice(schema.get("enum") or range(schema["maximum"] + 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--turns", type=int, default=100)
    parser.add_argument("--scale", type=float, default=100, help="How much faster the clock runs.")
    parser.add_argument("--games-dir")
    given = parser.parse_args()
    games = LocalArena([Path(given.games_dir), FOLDER] if given.games_dir else [FOLDER]).games()
    seen, finished = Counter(), 0
    settings = {"graph": "lean", "context_window": 65_536, "games_dir": given.games_dir}
    settings |= {"model_timeout": TIMEOUT / given.scale, "model_patience": 0, "sandbox": "off"}

    def played(number):
        with (
            tempfile.TemporaryDirectory() as home,
            model_server(Weak(number, given.scale, seen), keep=False) as model,
        ):
            name = games[number % len(games)].name
            options = settings | model.settings | {"home": home, "max_actions": given.turns}
            return play(name, **options).games[0]

    with ThreadPoolExecutor(AT_ONCE) as threads:
        for game in threads.map(played, range(given.games)):
            finished += game.actions == given.turns or game.status == "won"
            print(game.game_id, game.actions, "actions,", game.model_calls, "replies", game.reason)
    print(f"{finished} of {given.games} games finished. {dict(seen)}")


if __name__ == "__main__":
    main()
