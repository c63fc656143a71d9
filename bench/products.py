"""Time whole products beside the least that any tool must do, and masks beside no mask.

usage: products.py PCRASTER PRODUCT_DIR [landsat|masks|sentinel2]...

PRODUCT_DIR is from make_products.py. The floor is one decode of every block on all cores, then writing three Float32 bands,
both through GDAL and without Python's start-up. It exits 1 where a target is missed.
"""
import os
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from osgeo import gdal

from make_products import LANDSAT, SAFE
from timing import MAX_MIB, RUNS, best_of, measure

MAX_OVER_FLOOR = 1.3
MAX_MASK_COST = 1.15


def floor(files: list[str]) -> float:
    gdal.SetConfigOption("GDAL_NUM_THREADS", "1")
    gdal.SetCacheMax(16 << 20)
    own = threading.local()

    def decode(task: tuple[str, int]) -> None:
        name, row = task
        if getattr(own, "name", None) != name:
            own.name, own.dataset = name, gdal.Open(name)
        band = own.dataset.GetRasterBand(1)
        for column in range(-(-band.XSize // band.GetBlockSize()[0])):
            band.ReadBlock(column, row)

    with tempfile.TemporaryDirectory() as scratch:
        start, tasks, side = time.perf_counter(), [], 0
        for name in files:
            dataset = gdal.Open(name)
            side = max(side, dataset.RasterXSize)
            tasks += [(name, row) for row in range(-(-dataset.RasterYSize // dataset.GetRasterBand(1).GetBlockSize()[1]))]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(decode, tasks))
        output = gdal.GetDriverByName("GTiff").Create(f"{scratch}/out.tif", side, side, 3, gdal.GDT_Float32, ["TILED=YES", "INTERLEAVE=BAND"])
        rows = np.ones((256, side), np.float32).tobytes()
        for top in range(0, side, 256):
            for band in 1, 2, 3:
                output.GetRasterBand(band).WriteRaster(0, top, side, min(256, side - top), rows)
        del output
        return time.perf_counter() - start


def against_floor(program: str, product: Path, files: list[str], runs: int) -> bool:
    pairs = [(measure(lambda out: [program, "--components", "3", product, out]), floor(files)) for _ in range(runs)]
    (ours, mib), least = best_of([c for c, _ in pairs]), min(f for _, f in pairs)
    print(f"{product.name}: {ours:.2f} s and {mib:.0f} MiB against {least:.2f} s = {ours / least:.2f}x (at most {MAX_OVER_FLOOR}x in {MAX_MIB} MiB)", flush=True)
    return ours <= MAX_OVER_FLOOR * least and mib <= MAX_MIB


def masks(program: str, root: Path, files: list[str]) -> bool:
    *bands, quality = files
    cases = {"none": [], "raster": ["--mask", root / "clear.tif"], "polygon": ["--mask", root / "outline.geojson"], "bits": ["--mask", quality, "--mask-bits", "0-4"]}
    rounds = [{name: measure(lambda out: [program, "--components", "3", *flags, *bands, out]).seconds for name, flags in cases.items()} for _ in range(RUNS)]
    best = {name: min(times[name] for times in rounds) for name in cases}
    print("masks: " + ", ".join(f"{name} {seconds:.2f} s = {seconds / best['none']:.2f}x" for name, seconds in best.items()) + f" (at most {MAX_MASK_COST}x)")
    return max(best.values()) <= MAX_MASK_COST * best["none"]


if __name__ == "__main__":
    program, root = sys.argv[1], Path(sys.argv[2]).resolve()
    landsat = [f"/vsitar/{root}/{LANDSAT}.tar/{LANDSAT}_{layer}.TIF" for layer in [*(f"SR_B{b}" for b in range(1, 8)), "QA_PIXEL"]]
    races = {
        "landsat": lambda: against_floor(program, root / f"{LANDSAT}.tar", landsat, RUNS),
        "masks": lambda: masks(program, root, landsat),
        "sentinel2": lambda: against_floor(program, root / SAFE, [str(f) for f in sorted((root / SAFE).rglob("*.jp2"))], 1),
    }
    sys.exit(not all([races[name]() for name in sys.argv[3:] or races]))
