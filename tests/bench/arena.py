#!/usr/bin/env python3
"""Print the regret of bayes-ppr over its best rival's, for each family and kind of source."""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from families import FAMILIES, write_family
from grid_maps import random_map

OURS = "bayes-ppr"
PPR = ["ppr:height=2", "ppr:height=4", "ppr"]
SCRATCH = ["q", "rmax"]
REUSE = ["prq", "bpr", "shaping", "maxqinit", "thompson", "pooled"]


@dataclass(frozen=True)
class Case:
    sources: str
    shift: str
    rivals: list[str]


def cases(rivals: list[str]) -> dict[str, Case]:
    return {
        "models": Case("model", "none", rivals),
        "values": Case("q", "none", PPR),
        "policies": Case("policy", "none", PPR),
        "logs": Case("logs:60", "none", rivals),
        "misleading": Case("model", "misleading", rivals),
        "alien": Case("model", "alien", rivals),
    }


def all_rivals(programs: Path) -> list[str]:
    """Each rival, and again with only the matching sources where it can; and both strong forms of bpr."""
    listing = subprocess.run([programs / "compare", "--list-methods"], capture_output=True, text=True, check=True)
    rivals, method = PPR + SCRATCH, ""
    for line in listing.stdout.splitlines():
        if not line.startswith(" "):
            method = line.split(":")[0]
            rivals += [method] if method in REUSE else []
        elif method in REUSE and line.strip().startswith("match="):
            rivals.append(f"{method}:match=yes")
    return [*rivals, "bpr:select=utility", "bpr:select=utility:match=yes"]


def command_for(args: argparse.Namespace, family: str, seed: int, shift: str, folder: Path) -> list[str]:
    """Write one instance of a family, and return the command that runs it; empty if there is none."""
    compare = [str(args.build / "examples/compare"), str(folder)]
    if family == "grid":
        (folder / "map").write_text(random_map(random.Random(seed)))
        grid = [str(args.build / "examples/grid_ctp"), "--target", "all", "--map", str(folder / "map")]
        return grid if shift == "none" else []
    if family == "other":
        script, *flags = args.other.split()
        subprocess.run([sys.executable, script, folder, "--seed", str(seed), "--shift", shift], check=True)
        return [*compare, *flags]
    return [*compare, *write_family(family, folder, seed, 80, 50, shift).split()]


def regrets(command: list[str], methods: list[str], folder: Path) -> dict[str, float]:
    """The regret of each method that can use these sources."""
    done = subprocess.run([*command, "--methods", ",".join(methods), "--out", folder], capture_output=True, text=True,
                          check=False)
    if done.returncode == 0:
        with (folder / "summary.csv").open() as file:
            return {row["method"]: float(row["regret"]) for row in csv.DictReader(file)}
    if len(methods) > 1:
        return {name: value for method in methods for name, value in regrets(command, [method], folder).items()}
    if methods == [OURS]:
        sys.exit(done.stderr)
    print(f"left out: {done.stderr.strip()}", file=sys.stderr)
    return {}


def measure(args: argparse.Namespace, family: str, seed: int, name: str, case: Case) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        command = command_for(args, family, seed, case.shift, folder)
        if not command:
            return {}
        command += ["--sources", case.sources, "--runs", str(args.runs), "--seed", str(seed)]
        kept = (args.keep or folder) / f"{family}-{seed}-{name}-{args.runs}.json"
        if not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_text(json.dumps(regrets(command, case.rivals, folder)))
        rivals: dict[str, float] = json.loads(kept.read_text())
        return rivals | regrets(command, [OURS], folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--families", default=",".join(["grid", *FAMILIES]))
    parser.add_argument("--other", help="'SCRIPT FLAGS': one more family, named other: its generator, which takes a "
                        "folder, --seed and --shift, and its flags for compare")
    parser.add_argument("--cases", default=",".join(cases([])))
    parser.add_argument("--seeds", default="1,2,3")
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the rivals' results between calls")
    args = parser.parse_args()
    families = [family for family in args.families.split(",") if family] + (["other"] if args.other else [])
    chosen = cases(all_rivals(args.build / "examples"))

    print("| Case | Family | bayes-ppr | Best rival | Its regret | Ratio | Worst seed | Over q and rmax |")
    print("|---|---|---|---|---|---|---|---|")
    for name in args.cases.split(","):
        means = []
        for family in families:
            seeds = [measure(args, family, int(seed), name, chosen[name]) for seed in args.seeds.split(",")]
            if not all(seeds):
                continue
            ours = [max(results.pop(OURS), 1e-12) for results in seeds]
            best = [max(min(results.values()), 1e-12) for results in seeds]
            ratios = [a / b for a, b in zip(ours, best, strict=True)]
            winner = Counter(min(results, key=results.__getitem__) for results in seeds).most_common(1)[0][0]
            alone = [a / r[m] for a, r in zip(ours, seeds, strict=True) for m in SCRATCH if m in r]
            means += [geometric_mean(ratios)] if family != "few" else []
            print(f"| {name} | {family} | {geometric_mean(ours):.4g} | {winner} | {geometric_mean(best):.4g} "
                  f"| {geometric_mean(ratios):.2f} | {max(ratios):.2f} | {f'{max(alone):.2f}' if alone else ''} |",
                  flush=True)
        if len(means) > 1:
            print(f"| {name} | **all but few** | | | | **{geometric_mean(means):.2f}** | | |")


if __name__ == "__main__":
    main()
