"""Time whole processes side by side."""
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

RUNS = int(os.environ.get("RUNS", 6))
MAX_MIB = 256
# These are set on some machines for old OpenBLAS builds, and slow a current NumPy.
ENVIRONMENT = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}

# A command line, given the file to write.
Command = Callable[[Path], Sequence[str | Path]]


class Cost(NamedTuple):
    seconds: float
    mib: float


class Row(NamedTuple):
    """The best runs of two sides."""

    name: str
    ours: Cost
    theirs: Cost

    def ratio(self) -> float:
        return self.theirs.seconds / self.ours.seconds

    def __str__(self) -> str:
        ours, theirs = (f"{side.seconds:.3g} s and {side.mib:.0f} MiB" for side in (self.ours, self.theirs))
        return f"{self.name}: {ours} against {theirs} = {self.ratio():.2f}x"


def measure(command: Command, own_clock: bool = False) -> Cost:
    """Run once, writing into an empty folder. With own_clock, the seconds are those that the command prints."""
    with tempfile.TemporaryDirectory() as scratch:
        arguments = command(Path(scratch, "out.tif"))
        start = time.perf_counter()
        process = subprocess.Popen(arguments, env=ENVIRONMENT, stdout=subprocess.PIPE if own_clock else subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"failed: {' '.join(map(str, arguments))}")
        return Cost(float(process.stdout.read()) if process.stdout else seconds, usage.ru_maxrss / 1024)


def best_of(costs: Sequence[Cost]) -> Cost:
    """Return the least time and the most memory. Other work on a machine adds time and never takes it away."""
    return Cost(min(c.seconds for c in costs), max(c.mib for c in costs))


def compare(name: str, ours: Command, peer: Command, runs: int = RUNS, own_clock: bool = False) -> Row:
    """Run both in turn."""
    pairs = [(measure(ours, own_clock), measure(peer, own_clock)) for _ in range(runs)]
    return Row(name, *map(best_of, zip(*pairs)))


def race(name: str, ours: Command, peer: Command, target: float) -> bool:
    """Compare both, print the result, and report whether the targets are met."""
    row = compare(name, ours, peer)
    print(f"{row} (target {target}x in {MAX_MIB} MiB)", flush=True)
    return row.ratio() >= target and row.ours.mib <= MAX_MIB
