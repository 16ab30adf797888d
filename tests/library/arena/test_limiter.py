import multiprocessing
import random
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from arcloom.arena.errors import ArenaError
from arcloom.arena.rest.limiter import LONGEST_FLIGHT, RateLimiter
from tests.support.proxy import busiest


class Clock:
    """Stands in for the time module."""

    now = 1e9

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr("arcloom.arena.rest.limiter.time", clock := Clock())
    return clock


def test_nearly_the_whole_allowance_is_used_and_evenly(tmp_path, clock):
    limiter, arrivals = RateLimiter(tmp_path / "new" / "limit"), []
    for _ in range(1300):
        with limiter.wait():
            arrivals.append(clock.now)
            clock.sleep(0.05)
    assert 595 <= busiest(arrivals, 60) <= 600
    assert arrivals[-1] - arrivals[0] < 131
    assert busiest(arrivals, 1) <= 11


def test_a_request_that_is_slow_to_arrive_does_not_crowd_later_ones(tmp_path, clock):
    limiter, arrivals = RateLimiter(tmp_path / "limit", 5), []
    for delay in [11, 0, 0, 0, 0, 0, 0] * 4:
        with limiter.wait():
            clock.sleep(delay)
            arrivals.append(clock.now)
    assert busiest(arrivals, 60) == 5


def test_the_turn_of_a_killed_process_runs_out(tmp_path, clock):
    limiter, began = RateLimiter(tmp_path / "limit", 1), clock.now
    limiter.wait()
    limiter.wait()
    assert 60 + LONGEST_FLIGHT <= clock.now - began <= 180


def test_setting_the_clock_back_stalls_nothing(tmp_path, clock):
    limiter = RateLimiter(tmp_path / "limit")
    limiter.wait()
    clock.now = earlier = clock.now - 3600
    limiter.wait()
    assert clock.now == earlier


def arrive(limiter, delay):
    with limiter.wait():
        time.sleep(delay)
        return time.time()


def test_threads_and_processes_share_one_limit(tmp_path):
    limiter = RateLimiter(tmp_path / "limit", 10, window=0.25)
    delays = random.Random(0).choices([0, 0.1], k=30)
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(2, context) as processes, ThreadPoolExecutor(8) as threads:
        processes.submit(arrive, limiter, 0).result()
        pools = (processes, threads)
        sent = [pool.submit(arrive, limiter, delay) for delay in delays for pool in pools]
    assert busiest([request.result() for request in sent], 0.25) <= 10


def test_a_broken_file_stops_a_request_but_loses_no_reply(tmp_path):
    limiter = RateLimiter(tmp_path / "limit")
    with limiter.wait():
        limiter.path.write_text("not a database" * 100)
    with pytest.raises(ArenaError, match="rate limit"):
        limiter.wait()
