"""Check `pcraster change` on a real pair.

usage: change.py PCRASTER DATA_DIR

Needs Debian's python3-gdal. It exits 1 where the target is missed.
"""
import subprocess
import sys
import tempfile
from pathlib import Path

from osgeo import gdal

gdal.UseExceptions()
KAPPA_TARGET = 0.92


def kappa(program: str, pair: Path) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([program, "change", "--quiet", pair / "2000TM", pair / "2003TM", f"{scratch}/c.tif"], check=True)
        found, truth = (gdal.Open(str(name)).ReadAsArray() for name in (f"{scratch}/c.tif", pair / "truth.tif"))
    found, truth = found[truth > 0] == 2, truth[truth > 0] == 2
    by_chance = found.mean() * truth.mean() + (1 - found.mean()) * (1 - truth.mean())
    return float(((found == truth).mean() - by_chance) / (1 - by_chance))


if __name__ == "__main__":
    reached = kappa(sys.argv[1], Path(sys.argv[2], "change-taizhou"))
    print(f"change-taizhou: a kappa of {reached:.3f} (target {KAPPA_TARGET})")
    sys.exit(reached < KAPPA_TARGET)
