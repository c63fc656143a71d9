"""Time every layout of layouts.py and every command of commands.py beside its baseline.

usage: survey.py PCRASTER API SCENE_DIR CASE_DIR [PATTERN...]

Patterns, such as 'to-*' or 'cli-*-small', choose rows. Inputs are made in CASE_DIR and kept.
Run it with the baseline's Python. It exits 1 where a target is missed.
A command on a full-size input must be twice as fast as its baseline, or else near a floor that is timed beside it.
"""
import multiprocessing
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import commands
import layouts
from timing import RUNS, Command, Row, measure

LEAST_RATIO, MEDIAN_RATIO, FULL_SIZE_RATIO, MOST_OVER_FLOOR = 1.0, 2.5, 2.0, 1.2
FLOORS = Path(__file__).with_name("floors.py")


class Floor(NamedTuple):
    """Our time, and the least that the libraries and the disk allow, from runs in turn."""

    kind: str
    ours: float
    seconds: float

    def __str__(self) -> str:
        return f"{self.ours:.3g} s is {self.ours / self.seconds:.2f} times the floor of {self.seconds:.3g} s ({self.kind})"


class Result(NamedTuple):
    row: Row
    floor: Floor | None = None

    def misses(self) -> bool:
        return self.floor is not None and self.floor.ours > MOST_OVER_FLOOR * self.floor.seconds

    def __str__(self) -> str:
        return f"{self.row}; {self.floor}{'; MISSED' * self.misses()}" if self.floor else str(self.row)


def made(folder: Path, make: Callable[[Path], None]) -> Path:
    if not (folder / "finished").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        # A process apart, because a child's peak memory starts from its parent's.
        maker = multiprocessing.get_context("fork").Process(target=make, args=[folder])
        maker.start()
        maker.join()
        if maker.exitcode:
            sys.exit(f"cannot make {folder}")
        (folder / "finished").touch()
    return folder


def time_floor(ours: Command, rest: Command, kind: str, *arguments: str | Path) -> Floor:
    """Add what floors.py times to a run of ours that lacks that work."""
    def alone(out: Path) -> list[str | Path]:
        return [sys.executable, FLOORS, kind, *arguments, *[out.parent] * (kind == "sync")]

    rounds = [(measure(ours), measure(rest), measure(alone, own_clock=True)) for _ in range(RUNS)]
    whole, others, library = (min(cost.seconds for cost in costs) for costs in zip(*rounds))
    return Floor(kind, whole, others + library)


class Survey(NamedTuple):
    program: str
    api: str
    scenes: Path
    cases: Path

    def folder_of(self, name: str, case: layouts.Case) -> Path:
        return made(self.cases / name, lambda folder: layouts.make(case, self.scenes, folder))

    def floor_of_layout(self, name: str) -> Floor:
        case, plain = layouts.CASES[name], layouts.plain(layouts.CASES[name])
        folder = self.folder_of(name, case)
        ours, inputs = layouts.command_line(self.program, case, folder), layouts.inputs(case, folder)
        if case.source.startswith("hyper") and not case.files:
            return time_floor(ours, lambda _: [self.program, "--version"], "multiply", str(case.components), *inputs)
        on_plain = layouts.command_line(self.program, plain, self.folder_of(f"{name}.plain", plain))
        if not case.flags:
            return time_floor(ours, on_plain, "decode", *layouts.inputs(case._replace(as_vrt=False), folder))
        with tempfile.TemporaryDirectory() as scratch:
            scores = Path(scratch, "scores.tif")
            measure(lambda _: on_plain(scores))
            return time_floor(ours, on_plain, "encode", scores, *(word for word in case.flags.split() if "=" in word))

    def floor_of_command(self, job: str, folder: Path) -> Floor:
        """Only a batch has a floor beyond starting: it must get its outputs onto the disk, once the first is fitted."""
        ours = commands.command_line(self.program, job, folder)
        size, count = (folder / "components.tif").stat().st_size, commands.SIZES["large"][3] * (job == "batch")
        first = commands.command_line(self.program, "fit", folder) if count else lambda _: [self.program, "--version"]
        return time_floor(ours, first, "sync", str(size), str(count))

    def results(self, wanted: Callable[[str], bool]) -> Iterator[Result]:
        for name, case in layouts.CASES.items():
            if wanted(name):
                row = layouts.time_case(self.program, name, self.folder_of(name, case))
                yield Result(row, self.floor_of_layout(name) if row.ratio() < FULL_SIZE_RATIO and name != "chip" else None)
        for size in commands.SIZES:
            for job in commands.JOBS:
                if size == "small" or job not in commands.SMALL_ONLY:
                    yield from self.results_of_job(job, size, wanted)

    def results_of_job(self, job: str, size: str, wanted: Callable[[str], bool]) -> Iterator[Result]:
        def folder() -> Path:
            return made(self.cases / size, lambda folder: commands.make(self.program, size, self.scenes, folder))

        if wanted(name := f"cli-{job}-{size}"):
            row = commands.time_command(self.program, name, job, folder())
            yield Result(row, self.floor_of_command(job, folder()) if row.ratio() < FULL_SIZE_RATIO and size == "large" else None)
        if size == "large" and wanted(name := f"api-{job}-{size}"):  # a call on a chip takes under 10 ms, and has no target
            yield Result(commands.time_call(self.api, name, job, folder()))


def main(program: str, api: str, scenes: str, cases: str, *patterns: str) -> bool:
    results: list[Result] = []
    for result in Survey(program, api, Path(scenes), Path(cases)).results(lambda name: any(fnmatch(name, p) for p in patterns or ["*"])):
        print(result, flush=True)
        results.append(result)
    results.sort(key=lambda result: result.row.ratio())
    median = statistics.median(result.row.ratio() for result in results)
    print(f"\nThe median of {len(results)} rows is {median:.2f}x (target {MEDIAN_RATIO}x, and {LEAST_RATIO}x for each). The worst:", *results[:10], sep="\n")
    return median >= MEDIAN_RATIO and results[0].row.ratio() >= LEAST_RATIO and not any(map(Result.misses, results))


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
