#!/usr/bin/env python3
"""Test each claim of the Partial Policy Reuse paper on the default map and on random ones."""

import argparse
import csv
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import mean

SIZE = 10
CLAIMS = [
    ("ppr:height=4", "q"),
    ("ppr:height=4", "ppr:height=0"),
    ("ppr:height=4", "ppr:height=2"),
    ("ppr:height=0", "ppr:height=2"),
    ("ppr:group_height=4", "ppr:group_height=0"),
    ("ppr:group_height=4", "ppr:group_height=2"),
    ("ppr:group_height=0", "ppr:group_height=2"),
    ("ppr:group_height=2", "q"),
]
Differences = dict[tuple[str, str], tuple[float, float]]


def random_map(rng: random.Random) -> str:
    """An open grid with the start and the four facilities in random cells."""
    cells = list("SGPCF".ljust(SIZE * SIZE, "."))
    rng.shuffle(cells)
    return "".join("".join(cells[row * SIZE : (row + 1) * SIZE]) + "\n" for row in range(SIZE))


def run(program: Path, seed: int, text: str | None) -> Differences:
    """For each pair of methods, how much less regret the first has, and the interval of that."""
    with tempfile.TemporaryDirectory() as folder:
        command = [str(program), "--seed", str(seed), "--out", folder]
        if text is not None:
            Path(folder, "map").write_text(text)
            command += ["--map", f"{folder}/map"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        gains: Differences = {}
        with Path(folder, "differences.csv").open() as file:
            for row in csv.DictReader(file):
                more, interval = float(row["regret"]), float(row["regret_ci95"])
                gains[row["method"], row["other"]] = (-more, interval)
                gains[row["other"], row["method"]] = (more, interval)
        return gains


def verdicts(results: list[Differences], claim: tuple[str, str]) -> str:
    gains = [result[claim] for result in results]
    holds = sum(gain > interval for gain, interval in gains)
    fails = sum(gain < -interval for gain, interval in gains)
    return f"{mean(gain for gain, _ in gains):+.3f} ({holds} / {len(gains) - holds - fails} / {fails})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--maps", type=int, default=20)
    args = parser.parse_args()
    program = args.build / "examples/grid_ctp"
    seeds = range(1, args.maps + 1)
    default = [run(program, seed, None) for seed in seeds]
    drawn = [run(program, seed, random_map(random.Random(seed))) for seed in seeds]
    print(f"| Claim | Default map, seed 1 | Default map, {args.maps} seeds | {args.maps} random maps |")
    print("|---|---|---|---|")
    for claim in CLAIMS:
        gain, interval = default[0][claim]
        print(f"| `{claim[0]}` beats `{claim[1]}` | {gain:+.3f} ± {interval:.3f} | {verdicts(default, claim)} "
              f"| {verdicts(drawn, claim)} |")


if __name__ == "__main__":
    main()
