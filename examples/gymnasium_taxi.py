#!/usr/bin/env python3
"""Drives Gymnasium's Taxi through the installed libppr, with ctypes alone.

It checks libppr's optimal values against Gymnasium's own table. Then `seapot`, whose source is the
classic map without its inner walls, has to find them in Gymnasium's environment.
"""

import argparse
import ctypes as ct
import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import gymnasium  # type: ignore

CONTINUES, TERMINAL, CUT_OFF = range(3)
DISCOUNT = 0.99
TOLERANCE = 1e-6

Handle = ct.c_void_p
Struct = TypeVar("Struct", bound=ct.Structure)


class Decision(ct.Structure):
    _fields_ = (
        ("size", ct.c_size_t),
        ("id", ct.c_uint64),
        ("probability", ct.c_double),
        ("action", ct.c_uint32),
        ("reason", ct.c_int32),
    )


class Outcome(ct.Structure):
    _fields_ = (
        ("size", ct.c_size_t),
        ("id", ct.c_uint64),
        ("reward", ct.c_double),
        ("next_state", ct.c_uint32),
        ("ending", ct.c_int32),
        ("parts", ct.c_uint32),
        ("reserved", ct.c_uint32),
    )


class Ppr:
    """The shared library, and a context. Functions are named without their `ppr_`."""

    def __init__(self, path: str) -> None:
        self.library = ct.CDLL(path)
        self.library.ppr_context_error.restype = ct.c_char_p
        self.context = Handle()
        self.call("context_new", None, ct.byref(self.context))

    def call(self, name: str, *arguments: Any) -> None:
        if self.library[f"ppr_{name}"](*arguments) != 0:
            raise RuntimeError(self.library.ppr_context_error(self.context).decode())

    def initialised(self, name: str, struct: Struct) -> Struct:
        self.library[f"ppr_{name}_init"](ct.byref(struct), ct.c_size_t(ct.sizeof(struct)))
        return struct

    @contextmanager
    def handle(self, kind: str, maker: str, *arguments: Any) -> Iterator[Handle]:
        made = Handle()
        self.call(maker, *arguments, ct.byref(made))
        try:
            yield made
        finally:
            self.library[f"ppr_{kind}_free"](made)

    @contextmanager
    def taxi(self, rows: list[str]) -> Iterator[Handle]:
        """A task set with one task: this map, with exact moves and no added walls."""
        settings = ct.c_double(0), ct.c_uint32(0), ct.c_uint32(1), ct.c_uint64(0)
        with self.handle("tasks", "taxi_new", self.context, "\n".join(rows).encode(), *settings) as tasks:
            yield tasks


def solve_table(table: Any) -> list[float]:
    """Value iteration. A step marked `terminated` earns nothing after it, though it names a successor."""
    values = [0.0] * len(table)
    for _ in range(10_000):
        before = values
        values = [
            max(
                sum(chance * (reward + (0 if ends else DISCOUNT * before[to])) for chance, to, reward, ends in rows)
                for rows in table[state].values()
            )
            for state in range(len(table))
        ]
        if values == before:
            break
    return values


def solve_map(ppr: Ppr, rows: list[str], states: int) -> list[float]:
    values = (ct.c_double * states)()
    with ppr.taxi(rows) as tasks, ppr.handle("domain", "tasks_model", tasks, ct.c_uint32(0)) as model:
        ppr.call("domain_solve", ppr.context, model, None, values, None, None)
    return list(values)


def play(ppr: Ppr, learner: Handle, env: Any, state: int) -> float:
    """Plays out an episode, and returns its discounted return."""
    decision = ppr.initialised("decision", Decision())
    outcome = ppr.initialised("outcome", Outcome())
    earned, weight = 0.0, 1.0
    ppr.call("learner_begin_episode", learner)
    while outcome.ending == CONTINUES:
        ppr.call("learner_act", learner, ct.c_uint32(state), None, ct.byref(decision))
        state, reward, terminated, truncated, _ = env.step(decision.action)
        outcome.id, outcome.reward, outcome.next_state = decision.id, reward, state
        outcome.ending = TERMINAL if terminated else CUT_OFF if truncated else CONTINUES
        ppr.call("learner_observe", learner, ct.byref(outcome))
        earned += weight * reward
        weight *= DISCOUNT
    return earned


def learn(ppr: Ppr, env: Any, source: list[str], method: str, episodes: int) -> Iterator[tuple[int, float]]:
    """Yields each episode's first state and return."""
    with (
        ppr.taxi(source) as sources,
        ppr.handle("library", "library_build", ppr.context, sources, method.encode()) as library,
        ppr.handle("learner", "learner_new", ppr.context, library, None, ct.c_uint64(1)) as learner,
    ):
        for episode in range(episodes):
            start, _ = env.reset(seed=episode)
            yield start, play(ppr, learner, env, start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", default="libppr.so.0", help="its path, if the loader does not find it")
    parser.add_argument("--method", default="seapot")
    args = parser.parse_args()
    ppr = Ppr(args.library)
    env: Any = gymnasium.make("Taxi-v4")
    rows = [b"".join(row).decode() for row in env.unwrapped.desc]

    optimum = solve_table(env.unwrapped.P)
    error = max(abs(ours - theirs) for ours, theirs in zip(solve_map(ppr, rows, len(optimum)), optimum, strict=True))
    print(f"The optimal values of {len(optimum)} states differ from Gymnasium's by {error:.1e} at most.")
    if error > TOLERANCE:
        sys.exit(f"That is more than {TOLERANCE}.")

    open_map = [row[0] + row[1:-1].replace("|", ":") + row[-1] for row in rows]
    regrets = [optimum[start] - earned for start, earned in learn(ppr, env, open_map, args.method, 200)]
    print(f"Regret per episode of {args.method}, from a source with no inner walls:")
    for first in range(0, len(regrets), 50):
        print(f"  episodes {first + 1:3} to {first + 50:3}: {statistics.fmean(regrets[first : first + 50]):.3f}")
    ppr.library.ppr_context_free(ppr.context)


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError) as failure:
        sys.exit(f"gymnasium_taxi: {failure}")
