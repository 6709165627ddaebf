"""Times C4.5 against Weka's J48, on one thread. Both must grow the same number of nodes."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from report import ratio

JOBS = {
    "states": ("A tree for each of 10⁴ states, 160 sources × 4 binary features", 10),
    "rows": ("One pruned tree, 10⁵ rows × 10 mixed features", 3),
    "rows-missing": ("The same on 30,000 rows with 5% of values missing", 3),
}


def results(*command: str | Path) -> dict[str, tuple[float, int]]:
    """The seconds and the nodes of each job."""
    lines = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
    return {name: (float(seconds), int(nodes)) for name, seconds, nodes in lines}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="trees.c, built")
    parser.add_argument("--weka", default="/usr/share/java/weka.jar")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ours = results(args.program, folder)
        theirs = results("java", "-cp", args.weka, Path(__file__).with_name("Trees.java"), folder)
    print("| Job | libppr, s | J48, s | Ratio | Target |\n|---|--:|--:|--:|--:|")
    for name, (title, target) in JOBS.items():
        (seconds, nodes), (peer, their_nodes) = ours[name], theirs[name]
        if nodes != their_nodes:
            raise SystemExit(f"{name}: libppr has {nodes} nodes, and J48 has {their_nodes}")
        print(f"| {title} | {seconds:.3f} | {peer:.3f} | {ratio(peer / seconds, target)} | {target} × |")


if __name__ == "__main__":
    main()
