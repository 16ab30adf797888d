"""What the REST client costs when a whole swarm shares one process.

Run from the checkout: python -m benchmarks.rest_client
"""

import time
from concurrent.futures import ThreadPoolExecutor

from arcloom.arena.catalogue import find_game
from arcloom.arena.remote import RemoteArena
from arcloom.arena.types import RESET, Action
from arcloom.games import FOLDER
from tests.support.servers import arc_server

SESSIONS = 110
ACTIONS = [RESET, *[Action(2)] * 19]


def main() -> None:
    with arc_server(FOLDER) as url:
        arena = RemoteArena(url, "benchmark")
        arena.open_card()
        game = find_game(arena.games(), "keys")

        def play(_: int) -> None:
            session = arena.session(game)
            for action in ACTIONS:
                session.send(action, "to measure")

        began = time.process_time()
        with ThreadPoolExecutor(SESSIONS) as pool:
            list(pool.map(play, range(SESSIONS)))
        each = (time.process_time() - began) / (SESSIONS * len(ACTIONS))
        print(f"{SESSIONS} sessions: {each * 1000:.1f} ms of client CPU a request")


if __name__ == "__main__":
    main()
