"""Time the main job on ten times the pixels of multi-raw.tif, BigTIFF in and out, beside that scene itself.

usage: scale.py PCRASTER SCENE_DIR

It needs GDAL's programs, and 14 GB of disk and of page cache. It exits 1 where a target is missed.
"""
import subprocess
import sys
from pathlib import Path

from scenes import MULTI_SIZE
from timing import RUNS, Cost, best_of, measure

SIDE = 24_000
MOST_TIME_PER_PIXEL, MOST_MEMORY = 1.2, 1.1


def best(program: str, scene: Path) -> Cost:
    return best_of([measure(lambda out: [program, "--components", "3", scene, out]) for _ in range(RUNS)])


def main(program: str, scenes: Path) -> bool:
    usual, large = scenes / "multi-raw.tif", scenes / "multi-large.tif"
    if not large.exists():
        options = [word for option in ("TILED=YES", "BLOCKXSIZE=512", "BLOCKYSIZE=512", "BIGTIFF=YES") for word in ("-co", option)]
        subprocess.run(["gdal_translate", "-q", "-of", "GTiff", "-outsize", str(SIDE), str(SIDE), *options, usual, f"{large}.part"], check=True)
        Path(f"{large}.part").rename(large)
    small, big = best(program, usual), best(program, large)
    per_pixel = big.seconds / small.seconds * (MULTI_SIZE / SIDE) ** 2
    print(f"{big.seconds:.2f} s and {big.mib:.0f} MiB against {small.seconds:.2f} s and {small.mib:.0f} MiB:"
          f" {per_pixel:.2f} of the time for each pixel (target {MOST_TIME_PER_PIXEL})")
    return per_pixel <= MOST_TIME_PER_PIXEL and big.mib <= MOST_MEMORY * small.mib


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1], Path(sys.argv[2])))
