"""Time every layout of layouts.py and every command of commands.py beside its baseline.

usage: survey.py PCRASTER API SCENE_DIR CASE_DIR [PATTERN...]

Patterns, such as 'to-*' or 'cli-*-small', choose rows. Inputs are made in CASE_DIR and kept.
Run it with the baseline's Python. It exits 1 where a target is missed.
"""
import multiprocessing
import shutil
import statistics
import sys
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from pathlib import Path

import commands
import layouts
from timing import Row

LEAST_RATIO, MEDIAN_RATIO = 1.0, 2.5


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


def rows(program: str, api: str, scenes: Path, cases: Path, wanted: Callable[[str], bool]) -> Iterator[Row]:
    for name, case in layouts.CASES.items():
        if wanted(name):
            yield layouts.time_case(program, name, made(cases / name, lambda folder: layouts.make(case, scenes, folder)))
    for size in commands.SIZES:
        for job in commands.JOBS:
            if size == "large" and job in commands.SMALL_ONLY:
                continue
            sides = [("cli", program, commands.time_command)]
            if size == "large":  # a call on a chip takes under 10 ms, and has no target
                sides.append(("api", api, commands.time_call))
            for side, ours, time in sides:
                if wanted(name := f"{side}-{job}-{size}"):
                    yield time(ours, name, job, made(cases / size, lambda folder: commands.make(program, size, scenes, folder)))


def main(program: str, api: str, scenes: str, cases: str, *patterns: str) -> bool:
    timed: list[Row] = []
    for row in rows(program, api, Path(scenes), Path(cases), lambda name: any(fnmatch(name, p) for p in patterns or ["*"])):
        print(row, flush=True)
        timed.append(row)
    timed.sort(key=Row.ratio)
    median = statistics.median(map(Row.ratio, timed))
    print(f"\nThe median of {len(timed)} rows is {median:.2f}x (target {MEDIAN_RATIO}x, and {LEAST_RATIO}x for each). The worst:", *timed[:10], sep="\n")
    return median >= MEDIAN_RATIO and timed[0].ratio() >= LEAST_RATIO


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
