"""Check `pcraster change` on a real pair, and time it beside a tuned NumPy IR-MAD.

usage: change.py quality PCRASTER DATA_DIR
       change.py speed PCRASTER SCENE.tif PEER_PYTHON

Needs Debian's python3-gdal. speed writes a later date beside the scene. It exits 1 where a target is missed.
"""
import multiprocessing
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from osgeo import gdal

from timing import race

gdal.UseExceptions()
KAPPA_TARGET, SPEED_TARGET = 0.92, 3.0


def kappa(program: str, pair: Path) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([program, "change", "--quiet", pair / "2000TM", pair / "2003TM", f"{scratch}/c.tif"], check=True)
        found, truth = (gdal.Open(str(name)).ReadAsArray() for name in (f"{scratch}/c.tif", pair / "truth.tif"))
    found, truth = found[truth > 0] == 2, truth[truth > 0] == 2
    by_chance = found.mean() * truth.mean() + (1 - found.mean()) * (1 - truth.mean())
    return float(((found == truth).mean() - by_chance) / (1 - by_chance))


def write_later(scene: Path, later: Path) -> None:
    """Give the scene another calibration and noise, and mirror a tenth of its rows."""
    source = gdal.Open(str(scene))
    tiles = ["TILED=YES", "BLOCKXSIZE=512", "BLOCKYSIZE=512"]
    copy, rng = gdal.GetDriverByName("GTiff").CreateCopy(str(later), source, options=tiles), np.random.default_rng(0)
    for top in range(0, source.RasterYSize, 512):
        rows = source.ReadAsArray(0, top, ysize=min(512, source.RasterYSize - top))
        rows[:, :51] = rows[:, :51, ::-1]
        noise = rng.integers(0, 64, rows.shape, np.uint16)
        copy.WriteArray(np.where(rows > 0, rows - rows // 8 + 100 + noise, 0), 0, top)


if __name__ == "__main__":
    mode, program, path = sys.argv[1], sys.argv[2], Path(sys.argv[3])
    if mode == "quality":
        reached = kappa(program, path / "change-taizhou")
        print(f"change-taizhou: a kappa of {reached:.3f} (target {KAPPA_TARGET})")
        sys.exit(reached < KAPPA_TARGET)
    after, peer = path.with_suffix(".later.tif"), Path(__file__).with_name("peer_change.py")
    if not after.exists():
        # A child's peak memory starts at its parent's, so this process must stay small.
        writer = multiprocessing.Process(target=write_later, args=(path, after))
        writer.start()
        writer.join()
    sys.exit(not race("change", lambda out: [program, "change", path, after, out], lambda out: [sys.argv[4], peer, path, after, out], SPEED_TARGET))
