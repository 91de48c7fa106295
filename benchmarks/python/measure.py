"""Timing two ways of doing a job, and printing the comparison."""

import json
import os
from collections.abc import Callable
from statistics import median
from time import perf_counter

ROUND_SECONDS = 0.002
COMPARISON_SECONDS = 0.6
FEWEST_ROUNDS = 9

SMALL, LARGE = os.environ["BENCH_SMALL"], os.environ["BENCH_LARGE"]
SIZES = {"1 KB": SMALL, "100 KB": LARGE}
"""The slug of the endpoint whose captures have each size."""

Round = Callable[[], float]
"""Does a job for a moment, and returns the seconds that it takes once."""


def timed(job: Callable[[], object], clock: Callable[[], float] = perf_counter) -> Round:
    def one_round() -> float:
        began, calls = clock(), 0
        while clock() - began < ROUND_SECONDS:
            # In growing batches, so that reading the clock costs nothing.
            for _ in range(max(calls, 1)):
                assert job()
            calls += max(calls, 1)
        return (clock() - began) / calls

    return one_round


def in_turns(*sides: Round) -> list[float]:
    """The median round of each side."""
    for side in sides:
        side()
    began, rounds = perf_counter(), []
    while len(rounds) < FEWEST_ROUNDS or perf_counter() - began < COMPARISON_SECONDS:
        rounds.append([side() for side in sides])
    return [median(times) for times in zip(*rounds, strict=True)]


def report(name: str, beside: str, target: float, ours: float, peer: float, **more: object) -> None:
    row = {"name": name, "beside": beside, "target": target, "ours": ours, "peer": peer}
    print(json.dumps(row | more), flush=True)


def compare(
    name: str, beside: str, target: float, ours: Round, peer: Round, **more: object
) -> None:
    report(name, beside, target, *in_turns(ours, peer), **more)
