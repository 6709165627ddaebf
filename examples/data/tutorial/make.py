"""Writes the tutorials' synthetic trial of reminders to drink water, beside this file."""

import random
from pathlib import Path

rng = random.Random(1)
people = ["person,job,age"]
log = ["person,day,time,water,action,drank"]
for person in range(1, 41):
    job = "desk" if person % 2 else "outdoors"
    people.append(f"{person},{job},{rng.randint(20, 70)}")
    for day in range(1, 13):
        water = rng.randrange(0, 300, 10)
        for time in ("morning", "noon", "evening"):
            action = "remind" if rng.random() < 0.5 else "wait"
            welcome = time == ("morning" if job == "desk" else "evening")
            chance = 0.4 if action == "wait" else 0.9 if welcome else 0.1
            drank = int(rng.random() < chance)
            log.append(f"{person},{day},{time},{water},{action},{drank}")
            water += drank * rng.randrange(150, 350, 10)

for name, lines in (("people.csv", people), ("log.csv", log)):
    Path(__file__).with_name(name).write_text("\n".join(lines) + "\n")
