#!/usr/bin/env python3
"""Write a synthetic family of tasks for `compare`, and print the flags to run it with."""

import argparse
import csv
import itertools
import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Row = Sequence[object]
Features = dict[str, float | str]


@dataclass
class Task:
    """Rows of (state, action, reward), and of (state, action, next state, probability)."""

    rewards: list[Row]
    moves: list[Row] = field(default_factory=list)


class Family:
    """What all tasks share is drawn on construction; `task` draws one person."""

    flags = ""
    start = ""

    def moves(self) -> Iterator[Row]:
        return iter(())

    def features(self, rng: random.Random) -> Features:
        raise NotImplementedError

    def task(self, features: Features, rng: random.Random) -> Task:
        raise NotImplementedError


def sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(-x))


def yes_or_no(rng: random.Random, *names: str) -> Features:
    return {name: rng.choice(("no", "yes")) for name in names}


class Day(Family):
    """Six chances a day to nudge. Which nudge works when depends on one feature or another."""

    flags = "--discount 1 --horizon 6 --noise bernoulli"
    times = ("07h", "10h", "13h", "16h", "19h", "22h")
    moods = ("calm", "annoyed")
    nudges = ("walk", "stretch")
    start = "07h calm"

    def __init__(self, rng: random.Random) -> None:
        self.cause = {time: rng.choice(("early_riser", "desk_job")) for time in self.times}
        keys = itertools.product(self.times, ("no", "yes"), self.nudges)
        self.effect = {key: rng.gauss(0.4, 1.2) for key in keys}

    def moves(self) -> Iterator[Row]:
        for time, later in zip(self.times, (*self.times[1:], ""), strict=True):
            for mood, action in itertools.product(self.moods, ("quiet", *self.nudges)):
                annoyed = (0.3 if mood == "annoyed" else 0.0) + (0.0 if action == "quiet" else 0.6)
                if not later:
                    yield f"{time} {mood}", action, "night", 1
                    continue
                yield f"{time} {mood}", action, f"{later} calm", round(1 - annoyed, 2)
                if annoyed:
                    yield f"{time} {mood}", action, f"{later} annoyed", round(annoyed, 2)

    def features(self, rng: random.Random) -> Features:
        return yes_or_no(rng, "early_riser", "desk_job", "owns_cat")

    def task(self, features: Features, rng: random.Random) -> Task:
        taste = {nudge: rng.gauss(0, 0.5) for nudge in self.nudges}
        rows: list[Row] = []
        for time, mood in itertools.product(self.times, self.moods):
            calm = mood == "calm"
            rows.append((f"{time} {mood}", "quiet", 0.27 if calm else 0.15))
            for nudge in self.nudges:
                effect = self.effect[time, str(features[self.cause[time]]), nudge] + taste[nudge]
                rows.append((f"{time} {mood}", nudge, round(sigmoid(-1 + effect if calm else -1.7 + effect / 3), 3)))
        return Task(rows)


class Interacting(Family):
    """The right nudge follows an exclusive-or of age and job; the right hour, a numeric feature."""

    flags = "--discount 1 --horizon 12 --noise 0.5"
    start = "h0 t0"
    hours = 12
    nudges = ("a", "b", "c")

    def __init__(self, rng: random.Random) -> None:
        self.old = rng.uniform(35, 55)
        self.favourite = {half: rng.sample(self.nudges, 2) for half in (0, 1)}
        self.offset = rng.uniform(-3, 3)

    def moves(self) -> Iterator[Row]:
        for hour, tired, action in itertools.product(range(self.hours), range(3), ("rest", *self.nudges)):
            changed = max(tired - 1, 0) if action == "rest" else min(tired + 1, 2)
            for level, chance in ((changed, 0.7), (tired, 0.3)):
                yield f"h{hour} t{tired}", action, f"h{hour + 1} t{level}" if hour + 1 < self.hours else "end", chance

    def features(self, rng: random.Random) -> Features:
        return {
            "age": rng.randint(20, 70),
            "wake": round(rng.uniform(5, 11), 1),
            "job": rng.choice(("desk", "manual", "shift")),
            "shoe_size": rng.randint(36, 46),
            "colour": rng.choice(("red", "green", "blue")),
        }

    def task(self, features: Features, rng: random.Random) -> Task:
        kind = int((float(features["age"]) > self.old) != (features["job"] == "desk"))
        peak = 1.5 * (float(features["wake"]) - 4) + self.offset + rng.gauss(0, 1)
        taste = {nudge: rng.gauss(0, 0.3) for nudge in self.nudges}
        rows: list[Row] = []
        for hour, tired, nudge in itertools.product(range(self.hours), range(3), self.nudges):
            alert = math.exp(-(((hour - peak) / 3) ** 2))
            liked = nudge == self.favourite[2 * hour // self.hours][kind]
            effect = (0.3 + alert) * ((1.0 if liked else 0.1) + taste[nudge])
            rows.append((f"h{hour} t{tired}", nudge, round(effect * (1 - 0.4 * tired) - 0.25, 4)))
        return Task(rows)


class Dynamics(Family):
    """Everyone is rewarded alike for climbing a ladder of habit, but different steps move them."""

    flags = "--discount 0.95 --horizon 30"
    start = "r0"
    rungs = 10
    actions = ("praise", "challenge", "remind", "pair_up")

    def __init__(self, rng: random.Random) -> None:
        self.cause = [rng.choice(("social", "competitive", "busy")) for _ in range(3)]
        keys = itertools.product(range(3), ("no", "yes"), self.actions)
        self.effect = {key: rng.gauss(0, 1) for key in keys}

    def features(self, rng: random.Random) -> Features:
        return yes_or_no(rng, "social", "competitive", "busy", "left_handed")

    def task(self, features: Features, rng: random.Random) -> Task:
        trait = {action: rng.gauss(0, 0.7) for action in self.actions}
        task = Task([(f"r{rung}", "", rung / self.rungs) for rung in range(self.rungs)])
        for rung, action in itertools.product(range(self.rungs), self.actions):
            stage = 3 * rung // self.rungs
            up = sigmoid(self.effect[stage, str(features[self.cause[stage]]), action] + trait[action] - 0.7)
            for step, chance in ((1, up), (0, (1 - up) / 2), (-1, (1 - up) / 2)):
                task.moves.append((f"r{rung}", action, f"r{min(max(rung + step, 0), self.rungs - 1)}", chance))
        return task


class Rare(Family):
    """Twenty messages on four themes, each answered a few times in a hundred."""

    flags = "--discount 0.95 --horizon 40 --noise bernoulli"
    places = ("home", "work", "out")
    start = "home"
    messages = 20

    def __init__(self, rng: random.Random) -> None:
        self.appeal = {key: rng.gauss(0, 0.7) for key in itertools.product(("young", "middle", "old"), range(4))}
        self.quality = {key: rng.gauss(0, 0.4) for key in itertools.product(self.places, range(self.messages))}

    def moves(self) -> Iterator[Row]:
        for place, message, to in itertools.product(self.places, range(self.messages), self.places):
            yield place, f"m{message}", to, 0.6 if to == place else 0.2

    def features(self, rng: random.Random) -> Features:
        return {"age": rng.choice(("young", "middle", "old")), **yes_or_no(rng, "owns_cat")}

    def task(self, features: Features, rng: random.Random) -> Task:
        theme = [self.appeal[str(features["age"]), index] + rng.gauss(0, 0.6) for index in range(4)]
        return Task([
            (place, f"m{message}", round(sigmoid(-3.5 + theme[message % 4] + quality + rng.gauss(0, 0.15)), 5))
            for (place, message), quality in self.quality.items()
        ])


class Costs(Family):
    """Machines wear out at their own pace, and every choice costs hundreds or thousands."""

    flags = "--discount 0.9 --horizon 40 --noise 150"
    start = "w0"
    levels = 12

    def __init__(self, rng: random.Random) -> None:
        self.price = {make: (rng.uniform(300, 1200), rng.uniform(1500, 4000)) for make in ("A", "B", "C")}

    def features(self, rng: random.Random) -> Features:
        return {"make": rng.choice("ABC"), "load": round(rng.random(), 2), "floor": rng.randint(1, 9)}

    def task(self, features: Features, rng: random.Random) -> Task:
        repair, replace = (price * rng.lognormvariate(0, 0.35) for price in self.price[str(features["make"])])
        waste = 25 * rng.lognormvariate(0, 0.5)
        wear = sigmoid(3 * float(features["load"]) - 1 + rng.gauss(0, 0.5))
        task = Task([])
        for level in range(self.levels):
            state, worse = f"w{level}", f"w{min(level + 1, self.levels - 1)}"
            running = 100 + waste * level**1.7
            costs = {"run": running, "slow": 250 + running / 2, "repair": repair + running / 2, "replace": replace}
            task.rewards += [(state, action, -round(cost)) for action, cost in costs.items()]
            for action, chance in (("run", wear), ("slow", wear / 3)):
                task.moves += [(state, action, worse, chance), (state, action, state, 1 - chance)]
            task.moves += [(state, "repair", f"w{max(level - 4, 0)}", 0.8), (state, "repair", state, 0.2)]
            task.moves.append((state, "replace", "w0", 1))
        return task


class Few(Day):
    """The day again, but each person is nearly one of five types, which features only hint at."""

    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        self.types = [Day(rng).task(self.features(rng), rng) for _ in range(5)]

    def task(self, features: Features, rng: random.Random) -> Task:
        like = rng.choice(self.types[:3] if features["early_riser"] == "yes" else self.types[2:])
        return Task([(s, a, round(float(str(r)) * rng.uniform(0.98, 1), 4)) for s, a, r in like.rewards])


FAMILIES: dict[str, Callable[[random.Random], Family]] = {
    kind.__name__.lower(): kind for kind in (Day, Interacting, Dynamics, Rare, Costs, Few)
}


def most_unlike(features: Features, others: list[Features]) -> Features:
    return min(others, key=lambda other: sum(other[key] == value for key, value in features.items()))


def write(path: Path, header: Row, rows: Iterable[Row]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(itertools.chain([header], rows))


def write_family(name: str, folder: Path, seed: int, sources: int, targets: int, shift: str) -> str:
    """Write the four files, and return the flags that `compare` needs."""
    rng = random.Random(seed)
    family = FAMILIES[name](rng)
    other_world = FAMILIES[name](random.Random(f"other {seed}"))
    people: list[Row] = []
    rewards: list[Row] = []
    moves: list[Row] = [("", *row) for row in family.moves()]
    for index in range(sources + targets):
        person, role = f"p{index:03}", "source" if index < sources else "target"
        features = family.features(rng)
        task = (other_world if role == "target" and shift == "alien" else family).task(features, rng)
        if role == "target" and shift == "misleading":
            features = most_unlike(features, [family.features(rng) for _ in range(8)])
        gaps = 0.08 if name == "interacting" else 0
        people.append((person, role, *("" if rng.random() < gaps else value for value in features.values())))
        rewards += [(person, *row) for row in task.rewards]
        moves += [(person, *row) for row in task.moves]
    folder.mkdir(parents=True, exist_ok=True)
    write(folder / "tasks.csv", ("task", "role", *family.features(rng)), people)
    write(folder / "rewards.csv", ("task", "state", "action", "reward"), rewards)
    write(folder / "transitions.csv", ("task", "state", "action", "next_state", "probability"), moves)
    write(folder / "starts.csv", ("state", "probability"), [(family.start, 1)])
    return family.flags


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sources", type=int, default=80)
    parser.add_argument("--targets", type=int, default=50)
    parser.add_argument("--shift", choices=("none", "misleading", "alien"), default="none",
                        help="misleading: targets show someone else's features; alien: their rules are drawn anew")
    args = parser.parse_args()
    print(write_family(args.family, args.folder, args.seed, args.sources, args.targets, args.shift))


if __name__ == "__main__":
    main()
