"""Check that the majority filter equals SciPy's.

usage: cleaning.py PCRASTER

Needs python3-scipy and python3-gdal. It exits 1 where they differ.
"""
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from osgeo import gdal
from scipy import ndimage

gdal.UseExceptions()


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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not equal(sys.argv[1], Path(scratch)))
