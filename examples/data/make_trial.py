#!/usr/bin/env python3
"""Write people.csv and decisions.csv, a synthetic trial, beside this script.

Forty people get four chances a day, for two weeks, to be nudged to walk. Where they are available, a nudge is sent with
probability 0.5. The reward is the minutes walked in the next hour. The truth, which coach_from_logs should find:

- at home, a nudge adds 6 minutes for people with a dog and takes 4 from the others;
- at work, it adds 6 minutes for people up to 45 years old and takes 4 from the others;
- the kind of phone does not matter, and recent steps change how much people walk but not what a nudge does.
"""

import csv
import datetime
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

PEOPLE, DAYS, HOURS = 40, 14, (9, 12, 15, 18)
START = datetime.date(2024, 3, 4)


class Person(NamedTuple):
    person: int
    age: int
    dog: str
    phone: str


def decisions(who: Person, rng: random.Random) -> Iterator[Sequence[object]]:
    habit = rng.gauss(12, 2)
    for day in range(DAYS):
        for hour in HOURS:
            place = rng.choice(("home", "work"))
            steps = 0 if rng.random() < 0.4 else round(rng.lognormvariate(5, 1))
            available = rng.random() < 0.9
            nudged = available and rng.random() < 0.5
            welcome = who.dog == "yes" if place == "home" else who.age <= 45
            mean = habit + min(steps, 600) / 200 + nudged * (6 if welcome else -4)
            minutes = "NA" if rng.random() < 0.02 else max(0, round(rng.gauss(mean, 3)))
            time = f"{START + datetime.timedelta(days=day)} {hour:02}:00"
            yield who.person, time, place, steps, int(available), "nudge" if nudged else "wait", minutes


def write(name: str, rows: Sequence[Sequence[object]]) -> None:
    with Path(__file__).with_name(name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def main() -> None:
    rng = random.Random(1)
    people = [
        Person(number, rng.randint(20, 70), rng.choice(("no", "yes")), rng.choice(("android", "iphone")))
        for number in range(1, PEOPLE + 1)
    ]
    header = ("person", "time", "place", "steps", "available", "action", "minutes")
    write("people.csv", [Person._fields, *people])
    write("decisions.csv", [header, *(row for who in people for row in decisions(who, rng))])


if __name__ == "__main__":
    main()
