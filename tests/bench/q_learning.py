"""Times Q-learning on the 10 x 10 test grid against two numba loops, on one thread."""

import argparse
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba  # type: ignore
import numpy as np  # type: ignore
from report import ratio

SIDE, RUNS, EPISODES, HORIZON = 10, 200, 1000, 100
GOAL = SIDE * SIDE - 1


def rotate(bits: Any, count: int) -> Any:
    return (bits << np.uint64(count)) | (bits >> np.uint64(64 - count))


def xoshiro(word: Any) -> float:
    bits = rotate(word[0] + word[3], 23) + word[0]
    shifted = word[1] << np.uint64(17)
    word[2] ^= word[0]
    word[3] ^= word[1]
    word[1] ^= word[2]
    word[0] ^= word[3]
    word[2] ^= shifted
    word[3] = rotate(word[3], 45)
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


def from_numpy(_: Any) -> float:
    return float(np.random.random())


rotate = numba.njit(inline="always")(rotate)


def compile_loop(source: Callable[[Any], float]) -> Any:
    """The usual loop: epsilon-greedy with ties at random, on a table of neighbours."""
    uniform = numba.njit(inline="always")(source)

    def loop(moves: Any, costs: bool) -> tuple[int, float]:
        word = np.array([0x9E3779B97F4A7C1, 0xBF58476D1CE4E5B, 0x94D049BB133111E, 0x2545F4914F6CDD1], np.uint64)
        steps, earned = 0, 0.0
        for _ in range(RUNS):
            q = np.zeros((SIDE * SIDE, 4))
            for _ in range(EPISODES):
                cell, weight = 0, 1.0
                for _ in range(HORIZON):
                    action, ties = 0, 1
                    if uniform(word) < 0.1:
                        action = int(uniform(word) * 4)
                    else:
                        for other in range(1, 4):
                            if q[cell, other] > q[cell, action]:
                                action, ties = other, 1
                            elif q[cell, other] == q[cell, action]:
                                ties += 1
                                action = other if uniform(word) * ties < 1 else action
                    slip = uniform(word)
                    to = moves[cell, action if slip >= 0.1 else (action + 1 + int(slip * 30)) % 4]
                    reward = -1.0 if costs else 1.0 if to == GOAL else 0.0
                    ahead = max(max(q[to, 0], q[to, 1]), max(q[to, 2], q[to, 3]))
                    q[cell, action] += 0.1 * (reward + 0.95 * ahead - q[cell, action])
                    steps, earned, weight, cell = steps + 1, earned + weight * reward, weight * 0.95, to
                    if cell == GOAL:
                        break
        return steps, earned / RUNS / EPISODES

    return numba.njit(loop)


def time_peer(loop: Any, costs: bool) -> tuple[float, float]:
    y, x = np.divmod(np.arange(SIDE * SIDE), SIDE)
    ways = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    moves = np.stack([np.clip(y + dy, 0, SIDE - 1) * SIDE + np.clip(x + dx, 0, SIDE - 1) for dy, dx in ways], axis=1)
    start = time.thread_time()
    steps, earned = loop(moves.astype(np.uint32), costs)
    return steps / (time.thread_time() - start), earned


def time_ours(program: Path, way: str, form: str) -> tuple[float, float]:
    sizes = [str(number) for number in (SIDE, RUNS, EPISODES, HORIZON, 1)]
    rate, earned = subprocess.check_output([str(program), way, form, *sizes], text=True).split()
    return float(rate), float(earned)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="q_learning.c, built")
    args = parser.parse_args()
    print("| Job | Grid | libppr, M steps/s | numba, M steps/s | Ratio | Target |\n|---|---|--:|--:|--:|--:|")
    for title, way, source, target in (
        ("In an experiment, against inline xoshiro", "experiment", xoshiro, 2),
        ("By act and observe, against `np.random`", "steps", from_numpy, 1.5),
    ):
        loop = compile_loop(source)
        for form in ("goal", "cost"):
            peer, theirs = max(time_peer(loop, form == "cost") for _ in range(5))
            rate, ours = max(time_ours(args.program, way, form) for _ in range(5))
            if abs(ours / theirs - 1) > 0.03:
                raise SystemExit(f"the mean returns differ: {ours} and {theirs}")
            rates = f"{rate / 1e6:.0f} | {peer / 1e6:.0f} | {ratio(rate / peer, target)}"
            print(f"| {title} | {form} | {rates} | {target} × |")


if __name__ == "__main__":
    main()
