"""Times the planner against quantecon and a numba Gauss-Seidel loop, on one thread.

Every solver is asked for values within 1e-6 and a policy, and its answer is checked.
Building each one's input and compiling are not timed. The least of several times counts.
"""

import argparse
import ctypes as ct
import functools
import os
import re
import sys
import tarfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import numba  # type: ignore
import numpy as np  # type: ignore
from quantecon.markov import DiscreteDP  # type: ignore
from report import ratio
from scipy import sparse  # type: ignore

TOLERANCE = 1e-6
LARGE = 10**5  # Past this many states, a peer is timed once and tries fewer settings.
PATIENCE = 6  # Seconds after which numba is stopped on a large task.
ROOT = Path(__file__).resolve().parents[2]
SEPSIS = ROOT.parent / "shared/data/icu-sepsis/icu-sepsis-csv-tables.tar.gz"

Array = Any


@dataclass(frozen=True)
class Task:
    """Row `state * actions + action` of `moves` holds the chance of each successor."""

    moves: Array
    step: Array  # The reward of each state and action, or one for all.
    arrival: dict[int, float]  # The further reward for entering a state.
    terminal: list[int]

    @property
    def shape(self) -> tuple[int, int]:
        pairs, states = self.moves.shape
        return states, pairs // states

    @functools.cached_property
    def for_peers(self) -> tuple[Array, Array]:
        """The moves and mean rewards, with no way out of a terminal state."""
        states, actions = self.shape
        prize = np.zeros(states)
        prize[list(self.arrival)] = list(self.arrival.values())
        live = np.ones(states)
        live[self.terminal] = 0
        live = np.repeat(live, actions)
        ended = np.flatnonzero(live == 0)
        loops = sparse.csr_matrix((np.ones(len(ended)), (ended, ended // actions)), self.moves.shape)
        moves = (sparse.diags(live) @ self.moves + loops).tocsr()
        moves.sort_indices()
        return moves, live * (self.step + self.moves @ prize)


@functools.cache
def grid_moves(side: int) -> Array:
    """Four moves. The chosen one is made with chance 0.9, and else one of the others."""
    y, x = np.divmod(np.arange(side * side), side)
    ways = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    to = [np.clip(y + dy, 0, side - 1) * side + np.clip(x + dx, 0, side - 1) for dy, dx in ways]
    columns = np.tile(np.stack(to, axis=1), 4).ravel()
    chances = np.tile(np.where(np.eye(4) == 1, 0.9, 0.1 / 3).ravel(), side * side)
    moves = sparse.csr_matrix((chances, columns, np.arange(0, len(columns) + 1, 4)))
    moves.sum_duplicates()
    return moves


def goal_grid(states: int, goal: int) -> Task:
    return Task(grid_moves(round(states**0.5)), 0.0, {goal: 1.0}, [goal])


def cost_grid(states: int, goal: int) -> Task:
    return Task(grid_moves(round(states**0.5)), -1.0, {}, [goal])


def random_task(states: int) -> Task:
    """Four actions, each with four successors drawn from all states, and a uniform reward."""
    random = np.random.default_rng(states)
    chances = random.dirichlet(np.ones(4), 4 * states).ravel()
    columns = random.integers(states, size=16 * states)
    starts = np.arange(0, 16 * states + 1, 4)
    moves = sparse.csr_matrix((chances, columns, starts), (4 * states, states))
    moves.sum_duplicates()
    return Task(moves, random.random(4 * states), {}, [])


def sepsis(archive: Path) -> Task:
    with tarfile.open(archive) as tables:
        table = tables.extractfile("icu-sepsis-csv-tables/transitionFunction.csv")
        return Task(sparse.csr_matrix(np.loadtxt(table, delimiter=",")), 0.0, {714: 1.0}, [715])


def family(states: int, make: Callable[[int, int], Task]) -> list[Task]:
    """160 tasks on one grid, with a goal each."""
    return [make(states, goal) for goal in np.random.default_rng(160).choice(states, 160).tolist()]


def structure(**fields: Any) -> Any:
    return type("Structure", (ct.Structure,), {"_fields_": list(fields.items())})


def pointers(*names: str) -> dict[str, Any]:
    return dict.fromkeys(names, ct.c_void_p)


# Only the leading fields: the library gives the rest their defaults.
DomainOptions = structure(
    size=ct.c_size_t,
    **pointers("variables", "state_names", "action_names", "available", "starts"),
    discount=ct.c_double,
    noise_sd=ct.c_double,
    horizon=ct.c_uint64,
    states=ct.c_uint32,
    actions=ct.c_uint32,
)
Model = structure(
    size=ct.c_size_t,
    rows=ct.c_uint64,
    **pointers("state", "action", "next_state", "probability", "reward"),
    rules=ct.c_uint64,
    **pointers("rule_state", "rule_action", "rule_next_state", "rule_reward"),
    terminals=ct.c_uint64,
    terminal=ct.c_void_p,
)
PlanOptions = structure(size=ct.c_size_t, tolerance=ct.c_double)
ANY = 0x80000001


def filled(kind: Any, **fields: Any) -> Any:
    """A reference to a structure, which keeps alive the arrays that it points to."""
    plain = {k: v.ctypes.data if isinstance(v, np.ndarray) else v for k, v in fields.items()}
    made = kind(size=ct.sizeof(kind), **plain)
    made.arrays = fields
    return ct.byref(made)


def indices(items: Any) -> Array:
    return np.array(items, dtype=np.uint32)


class Library:
    """libppr, through its public interface."""

    def __init__(self, path: Path) -> None:
        self.c = ct.CDLL(str(path))
        self.c.ppr_context_error.restype = ct.c_char_p
        self.context = ct.c_void_p()
        self.check(self.c.ppr_context_new(None, ct.byref(self.context)))
        self.options = filled(PlanOptions, tolerance=TOLERANCE)
        self.domains: list[ct.c_void_p] = []

    def check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self.c.ppr_context_error(self.context).decode())

    def make(self, constructor: Any, *arguments: Any) -> ct.c_void_p:
        self.domains.append(ct.c_void_p())
        self.check(constructor(self.context, *arguments, ct.byref(self.domains[-1])))
        return self.domains[-1]

    def free_domains(self) -> None:
        while self.domains:
            self.c.ppr_domain_free(self.domains.pop())

    def base(self, task: Task, discount: float) -> ct.c_void_p:
        states, actions = task.shape
        rows = task.moves.tocoo()
        model = filled(
            Model,
            rows=rows.nnz,
            state=indices(rows.row // actions),
            action=indices(rows.row % actions),
            next_state=indices(rows.col),
            probability=rows.data,
            reward=task.step[rows.row] if np.ndim(task.step) else None,
        )
        options = filled(DomainOptions, states=states, actions=actions, discount=discount)
        return self.make(self.c.ppr_domain_new, options, model)

    def variant(self, base: ct.c_void_p, task: Task) -> ct.c_void_p:
        rules = task.arrival | ({ANY: task.step} if np.ndim(task.step) == 0 and task.step else {})
        changes = filled(
            Model,
            rules=len(rules),
            rule_next_state=indices(list(rules)),
            rule_reward=np.array(list(rules.values())),
            terminals=len(task.terminal),
            terminal=indices(task.terminal),
        )
        return self.make(self.c.ppr_domain_vary, base, changes)

    def solver(self, domain: ct.c_void_p, states: int) -> Callable[[], Array]:
        values = (ct.c_double * states)()
        arguments = (self.context, domain, self.options, values, None, (ct.c_uint32 * states)())

        def solve() -> Array:
            self.check(self.c.ppr_domain_solve(*arguments))
            return values

        return solve

    def solve_all(self, domain: ct.c_void_p, models: list[ct.c_void_p], shape: Any) -> Array:
        """Solves a task set, and returns the Q-values of its last task."""
        tasks, q = ct.c_void_p(), ct.POINTER(ct.c_double)()
        self.check(self.c.ppr_tasks_new(self.context, domain, None, ct.byref(tasks)))
        for index, model in enumerate(models):
            self.check(self.c.ppr_tasks_add(tasks, None, None, None))
            self.check(self.c.ppr_tasks_set_model(tasks, index, model))
        for index in range(len(models)):
            self.check(self.c.ppr_tasks_values(tasks, index, ct.byref(q)))
        answer = np.ctypeslib.as_array(q, shape).copy()
        self.c.ppr_tasks_free(tasks)
        return answer


@numba.njit(fastmath=True)  # type: ignore
def gauss_seidel(table: tuple[Array, ...], values: Array, discount: float, pattern: int, sweeps: int) -> bool:
    """Sweeps forwards (pattern 0), backwards (1) or each way in turn (2). True once it is done."""
    first, successor, chance, reward = table
    states = len(values)
    actions = len(reward) // states
    policy = np.zeros(states, np.uint32)
    backwards = pattern > 0
    for _ in range(sweeps):
        change = 0.0
        for i in range(states):
            state = np.uint64(states - 1 - i if backwards else i)
            best, choice = -1e300, 0
            for action in range(actions):
                pair = np.uint64(state * np.uint64(actions) + np.uint64(action))
                ahead = 0.0
                for row in range(first[pair], first[pair + np.uint64(1)]):
                    ahead += chance[row] * values[successor[row]]
                q = reward[pair] + discount * ahead
                if q > best:
                    best, choice = q, action
            change = max(change, abs(best - values[state]))
            values[state], policy[state] = best, choice
        if change * discount <= TOLERANCE * (1 - discount):
            return True
        backwards ^= pattern == 2
    return False


def numba_solvers(task: Task, discount: float) -> list[Callable[[], Array]]:
    moves, reward = task.for_peers
    table = (indices(moves.indptr), indices(moves.indices), moves.data, reward)
    start = np.full(task.shape[0], min(reward.min(), 0) / (1 - discount))
    start[task.terminal] = 0
    gauss_seidel(table, start.copy(), 0.0, 0, 0)

    def solve(pattern: int) -> Array:
        values, deadline = start.copy(), time.thread_time() + PATIENCE
        while not gauss_seidel(table, values, discount, pattern, 10**6 if len(start) < LARGE else 4):
            if time.thread_time() > deadline:
                return None
        return values

    patterns = (0, 1, 2) if len(start) < LARGE else (1,)
    return [functools.partial(solve, pattern) for pattern in patterns]


def quantecon_solvers(task: Task, discount: float) -> list[Callable[[], Array]]:
    moves, reward = task.for_peers
    states, actions = task.shape
    problem = DiscreteDP(reward, moves, discount, *np.divmod(np.arange(states * actions), actions))

    def solve(method: str, k: int) -> Array:
        # Its values are within half of epsilon. Its policy iteration can cycle among ties.
        limit = 50 if method == "pi" else 10**6
        return problem.solve(method, epsilon=2 * TOLERANCE, max_iter=limit, k=k).v

    settings = [("mpi", 20), ("mpi", 8), ("mpi", 50), ("vi", 0)]
    if states < 1000:
        settings.append(("pi", 0))
    return [functools.partial(solve, *pair) for pair in settings[: 2 if states > LARGE else None]]


def fastest(solvers: list[Callable[[], Any]], seconds: float = 0.1) -> tuple[float, int, Any]:
    """The least time that any of the solvers takes, its index, and its answer."""
    best = (float("inf"), 0, None)
    for index, solver in enumerate(solvers):
        spent, calls = 0.0, 0
        while calls == 0 or spent < seconds or (calls < 3 and spent < 5 * seconds):
            start = time.thread_time()
            answer = solver()
            taken = time.thread_time() - start
            spent, calls = spent + taken, calls + 1
            best = (taken, index, answer) if taken < best[0] else best
    return best


def agree(ours: Array, theirs: Array) -> None:
    gap = np.abs(np.asarray(ours) - theirs).max()
    if not gap <= 2 * TOLERANCE:
        raise RuntimeError(f"the answers differ by {gap}")


def milliseconds(seconds: float) -> str:
    return f"{float(f'{1000 * seconds:.3g}'):,g}"


def cells(peer: float, ours: float, target: float, finished: bool = True) -> str:
    over = "" if finished else "> "
    return f"{over}{milliseconds(peer)} | {over}{ratio(peer / ours, target if finished else 0)}"


def compare_one(ppr: Library, task: Task, discount: float, peers: bool) -> list[str]:
    domain = ppr.variant(ppr.base(task, discount), task)
    ours, _, values = fastest([ppr.solver(domain, task.shape[0])], 0.3)
    ppr.free_domains()
    row = [milliseconds(ours)]
    for solvers, target in ((quantecon_solvers, 4), (numba_solvers, 2)) if peers else ():
        taken, _, answer = fastest(solvers(task, discount))
        if answer is not None:
            agree(values, answer)
        row.append(cells(taken, ours, target, answer is not None))
    return row


def compare_many(ppr: Library, tasks: list[Task], discount: float, peers: bool) -> list[str]:
    base = ppr.base(tasks[0], discount)
    models = [ppr.variant(base, task) for task in tasks]
    ours, _, q = fastest([lambda: ppr.solve_all(base, models, tasks[0].shape)], 0.5)
    ppr.free_domains()
    if not peers:
        return [milliseconds(ours)]
    # The settings that do best on a few tasks are used for all.
    trials = [[fastest([s], 0)[0] for s in quantecon_solvers(task, discount)] for task in tasks[:4]]
    best = np.sum(trials, axis=0).argmin()
    runs = [fastest([quantecon_solvers(task, discount)[best]], 0) for task in tasks]
    agree(np.nan_to_num(q.max(axis=1)), runs[-1][2])
    return [milliseconds(ours), cells(sum(run[0] for run in runs), ours, 15)]


def jobs(section: str, archive: Path) -> Iterator[tuple[str, Callable[[], Any]]]:
    """Each job's name, and what makes its task or tasks."""
    if section == "many":
        yield "goal grids, 10,000", functools.partial(family, 10**4, goal_grid)
        yield "cost grids, 10,000", functools.partial(family, 10**4, cost_grid)
        return
    for states in (10**6,) if section == "million" else (10**2, 10**4):
        yield f"goal grid, {states:,}", functools.partial(goal_grid, states, states - 1)
        yield f"cost grid, {states:,}", functools.partial(cost_grid, states, states - 1)
        yield f"random, {states:,}", functools.partial(random_task, states)
    if section == "small" and archive.exists():
        yield "ICU-Sepsis, 716", functools.partial(sepsis, archive)
    elif section == "small":
        print(f"SKIPPED: ICU-Sepsis, as {archive} is absent", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("section", choices=("small", "million", "many"))
    parser.add_argument("--library", type=Path, default=ROOT / "build/lib/libppr.so")
    parser.add_argument("--sepsis", type=Path, default=SEPSIS, help="the ICU-Sepsis archive")
    parser.add_argument("--only", default="", help="a regular expression for the jobs' names")
    parser.add_argument("--discounts", type=float, nargs="+", default=[0.95, 0.99])
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    chosen = parser.parse_args()
    ppr = Library(chosen.library)
    many = chosen.section == "many"
    if not chosen.alone:
        quantecon_solvers(random_task(100), 0.5)[0]()  # Compiles it.
    peers = "Ratio, target 15 ×" if many else "Ratio, target 4 × | numba, ms | Ratio, target 2 ×"
    print(f"| Job, states | Discount | libppr, ms | quantecon, ms | {peers} |")
    print("|---|---|" + "--:|" * (3 if many else 5))
    for name, make in jobs(chosen.section, chosen.sepsis):
        if re.search(chosen.only, name):
            work = make()
            for discount in chosen.discounts:
                row = (compare_many if many else compare_one)(ppr, work, discount, not chosen.alone)
                print(f"| {name} | {discount} | {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
