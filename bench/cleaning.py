"""Compare 'classes edit' with SciPy's majority filter for its result, and with GRASS and GDAL for its speed.

usage: cleaning.py equal PCRASTER
       cleaning.py speed PCRASTER CLASSES.tif [majority|sieve]

Needs Debian's grass-core, gdal-bin, python3-scipy and python3-gdal. It exits 1 where a target is missed.
"""
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from osgeo import gdal
from scipy import ndimage

from timing import Command, compare, measure, race

gdal.UseExceptions()
SIDE, TARGET, LEAST_PATCH = 5, 5.0, 6


def majority(classes: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
    """Return the commonest class around each pixel, or its own where several are. 0 is nodata."""
    square = np.ones((side, side), np.int32)
    votes = np.stack([ndimage.correlate((classes == c).astype(np.int32), square, mode="constant")
                      for c in range(1, classes.max() + 1)])
    is_tie = (votes == votes.max(axis=0)).sum(axis=0) > 1
    return np.where(is_tie | (classes == 0), classes, votes.argmax(axis=0) + 1).astype(np.uint8)


def equal(program: str, folder: Path) -> bool:
    rng = np.random.default_rng(0)
    fields = np.kron(rng.integers(0, 13, (65, 80)), np.ones((17, 15), int))
    classes = np.where(rng.random(fields.shape) < 0.6, rng.integers(0, 13, fields.shape), fields).astype(np.uint8)
    source, out, differing = folder / "in.tif", folder / "out.tif", 0
    for layout in (["TILED=YES", "COMPRESS=DEFLATE"], []):
        with_nodata = gdal.GetDriverByName("GTiff").Create(str(source), *classes.shape[::-1], 1, gdal.GDT_Byte, layout)
        with_nodata.GetRasterBand(1).SetNoDataValue(0)
        with_nodata.WriteArray(classes)
        del with_nodata
        for side in (3, 5, 9):
            edit = ["classes", "edit", "--quiet", "--overwrite", "--majority", str(side)]
            subprocess.run([program, *edit, source, out], check=True)
            differing += int((gdal.Open(str(out)).ReadAsArray() != majority(classes, side)).sum())
    print(f"majority: {differing} pixels differ from SciPy's, in 6 runs on {classes.size:,}")
    return differing == 0


def neighbors(classes: Path, out: Path) -> list[str]:
    """Return GRASS's command, on all cores, which links both files rather than importing them."""
    steps = [
        f"r.external -o input={shlex.quote(str(classes))} output=in",
        "g.region raster=in",
        f"r.external.out directory={shlex.quote(str(out.parent))} format=GTiff",
        f"r.neighbors input=in output={out.name} method=mode size={SIDE} nprocs=$(nproc)",
    ]
    return ["grass", "--tmp-location", str(classes), "--exec", "sh", "-c", " && ".join(steps)]


def speed(program: str, classes: Path, rows: list[str]) -> bool:
    def ours(*flags: str) -> Command:
        return lambda out: [program, "classes", "edit", *flags, classes, out]

    measure(ours())  # warms the page cache
    if "sieve" in rows:
        print(compare("gdal_sieve.py", ours("--min-area", f"{LEAST_PATCH}px"),
                      lambda out: ["gdal_sieve.py", "-q", "-st", str(LEAST_PATCH), classes, out]), flush=True)
    return "majority" not in rows or race(
        "r.neighbors", ours("--majority", str(SIDE)), lambda out: neighbors(classes, out), TARGET)


if __name__ == "__main__":
    if sys.argv[1] == "speed":
        sys.exit(not speed(sys.argv[2], Path(sys.argv[3]).resolve(), sys.argv[4:] or ["majority", "sieve"]))
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not equal(sys.argv[2], Path(scratch)))
