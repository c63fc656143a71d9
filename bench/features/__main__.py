"""Time each row of table.py beside its peer: on a chip, on a large input, through the Go API, and at ten times the size.

usage: python -m features PCRASTER API SCENE_DIR CASE_DIR [PATTERN...]

Patterns, such as 'train*', choose rows. Inputs are made in CASE_DIR and kept.
Run it with the baseline's Python, and bench/ in PYTHONPATH. It exits 1 where a target is missed.
"""
import os
import resource
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from timing import MAX_MIB, Command, Cost, Row, best_of, compare, measure

from .table import FEATURES, Feature

RUNS = int(os.environ.get("RUNS", 3))
CHIP = 0.065  # megapixels
MOST_GROWTH = 12  # of the time, for ten times the pixels
OPEN_FILES = 256  # as macOS allows by default
HEADING = """\
| row | megapixels | pcraster | peer | times faster | Go API | chip | target | tenfold input |
| --- | --- | --- | --- | --- | --- | --- | --- | --- |"""


class Result(NamedTuple):
    name: str
    chip: Row
    large: Row
    call: Row
    tenfold: Cost
    # Those of the plainer command and of the peer, on the tenfold input.
    plain: Cost | None
    peer: Cost | None

    def growth(self) -> float:
        return self.tenfold.seconds / self.large.ours.seconds

    def misses(self) -> list[str]:
        feature, missed = FEATURES[self.name], []
        ratio = min(self.large.ratio(), self.call.ratio())
        if ratio < feature.target:
            missed.append(f"{ratio:.2f} times faster, against {feature.target:g}")
        if self.growth() > MOST_GROWTH:
            missed.append(f"{self.growth():.1f} times the time for ten times the pixels")
        if self.tenfold.mib > MAX_MIB:
            missed.append(f"{self.tenfold.mib:.0f} MiB")
        if self.plain and self.tenfold.seconds > feature.most_cost * self.plain.seconds:
            missed.append(f"more than {feature.most_cost:.2f} times the plain job's time")
        return [f"{self.name}: {text}" for text in missed]

    def __str__(self) -> str:
        feature = FEATURES[self.name]
        tenfold = f"{self.tenfold.seconds:.1f} s, {self.tenfold.mib:.0f} MiB"
        if self.plain:
            tenfold += f"; {self.tenfold.seconds / self.plain.seconds:.2f} of the plain job"
        if self.peer:
            tenfold += f"; {self.peer.seconds / self.tenfold.seconds:.1f} times faster"
        times = (f"{side.seconds:.2f} s" for side in (self.large.ours, self.large.theirs))
        ratios = (f"{row.ratio():.1f}" for row in (self.large, self.call, self.chip))
        cells = f"`{self.name}`", f"{feature.megapixels:g}", *times, *ratios, f"{feature.target:g}", tenfold
        return f"| {' | '.join(cells)} |"


class Bench(NamedTuple):
    program: str
    api: str
    scenes: str
    cases: str

    def inputs(self, feature: Feature, megapixels: float) -> Path:
        """Make what is missing, in a process apart, because a child's peak memory starts from its parent's."""
        folder = Path(self.cases, f"{megapixels:g}")
        names = [word[3:] for word in f"{feature.command} {feature.plain}".split() if word.startswith("IN/")]
        if not all((folder / name).exists() for name in names):
            subprocess.run([sys.executable, "-m", "features.inputs", self.program, self.scenes, folder, *names], check=True)
        return folder

    def ours(self, command: str, folder: Path) -> Command:
        def expand(word: str, out: Path) -> str | Path:
            place, _, name = word.partition("/")
            return {"IN": folder / name, "OUT": out.parent / name}.get(place, word)

        return lambda out: [self.program, *(expand(word, out) for word in command.split())]

    def peer(self, feature: Feature, folder: Path, calls: int = 1) -> Command:
        return lambda out: [sys.executable, "-m", "features.peers", feature.peer, folder, out.parent, str(calls)]

    def time(self, name: str) -> Result:
        feature = FEATURES[name]
        chip, large, tenfold = (self.inputs(feature, size) for size in (CHIP, feature.megapixels, 10 * feature.megapixels))

        def race(folder: Path) -> Row:
            return compare(name, self.ours(feature.command, folder), self.peer(feature, folder), RUNS)

        def alone(command: Command) -> Cost:
            return best_of([measure(command) for _ in range(min(RUNS, 2))])

        calls = compare(name, lambda out: [self.api, name, large, out.parent, str(RUNS)], self.peer(feature, large, RUNS),
                        runs=1, own_clock=True)
        plain = alone(self.ours(feature.plain, tenfold)) if feature.plain else None
        peer = alone(self.peer(feature, tenfold)) if feature.races_tenfold else None
        return Result(name, race(chip), race(large), calls, alone(self.ours(feature.command, tenfold)), plain, peer)


def main(bench: Bench, patterns: list[str]) -> bool:
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))
    print(HEADING)
    misses: list[str] = []
    for name in FEATURES:
        if any(fnmatch(name, pattern) for pattern in patterns):
            result = bench.time(name)
            print(result, flush=True)
            misses += result.misses()
    if misses:
        print("\nMissed:", *misses, sep="\n")
    return not misses


if __name__ == "__main__":
    sys.exit(not main(Bench(*sys.argv[1:5]), sys.argv[5:] or ["*"]))
