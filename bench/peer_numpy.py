"""The speed baseline: raster PCA as a careful Python user writes it.

usage: peer_numpy.py [--bands N,N,...] [--format DRIVER] [--co KEY=VALUE]... K OUT.tif IN [IN...]
       peer_numpy.py K OUT_DIR SCENE [SCENE...]

It reads the whole scene once with threaded decoding, accumulates the covariance
through BLAS in cache-sized pieces on every core, and writes K Float32 components.
It trades memory for speed.
"""
import argparse
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
import rasterio
from numpy.typing import DTypeLike, NDArray
from rasterio.profiles import Profile
from threadpoolctl import threadpool_limits

NO_CACHE = 64  # bytes: the block cache only slows a single pass
CACHE = 256 << 20
POOL = ThreadPoolExecutor(os.process_cpu_count())

Pixels = NDArray[np.number]  # a row for each band
Floats = NDArray[np.float64]


class Scene(NamedTuple):
    pixels: Pixels
    profile: Profile

    def pieces(self) -> list[slice]:
        step = max(4096, 131072 // len(self.pixels))
        return [slice(start, start + step) for start in range(0, self.pixels.shape[1], step)]

    def valid(self, block: Pixels) -> NDArray[np.bool_]:
        nodata = self.profile["nodata"] or 0
        return ~np.isnan(block).any(axis=0) if np.isnan(nodata) else (block != nodata).all(axis=0)


class Moments(NamedTuple):
    pixels: int
    mean: Floats
    covariance: Floats


def read_file(path: str, bands: list[int] | None) -> Scene:
    with rasterio.Env(GDAL_NUM_THREADS="ALL_CPUS", GDAL_CACHEMAX=NO_CACHE), rasterio.open(path) as source:
        # Other drivers would decode a block of all bands again for each of them.
        shares_blocks = source.driver != "GTiff" and source.profile.get("interleave") == "pixel"
        with rasterio.Env(GDAL_CACHEMAX=CACHE if shares_blocks else NO_CACHE):
            cube = source.read(bands)
        return Scene(cube.reshape(len(cube), -1), source.profile)


def read(paths: Sequence[str], bands: list[int] | None = None) -> Scene:
    parts = list(POOL.map(lambda path: read_file(path, bands), paths))
    return parts[0] if len(parts) == 1 else Scene(np.concatenate([part.pixels for part in parts]), parts[0].profile)


def moments(scene: Scene) -> Moments:
    def sums(piece: slice) -> tuple[int, Floats, Floats]:
        block = scene.pixels[:, piece]
        valid = scene.valid(block)
        values = (block if valid.all() else block.compress(valid, axis=1)).astype(np.float64)
        return values.shape[1], values.sum(axis=1), values @ values.T

    bands = len(scene.pixels)
    count, total, cross = 0, np.zeros(bands), np.zeros((bands, bands))
    for n, s, c in POOL.map(sums, scene.pieces()):
        count, total, cross = count + n, total + s, cross + c
    mean = total / count
    return Moments(count, mean, (cross - count * np.outer(mean, mean)) / (count - 1))


def axes(covariance: Floats) -> tuple[Floats, Floats]:
    """Return descending eigenvalues, and their vectors as rows."""
    with threadpool_limits(os.process_cpu_count()) if len(covariance) > 500 else nullcontext():
        values, vectors = np.linalg.eigh(covariance)
    return values[::-1], vectors[:, ::-1].T


def mapped(scene: Scene, op: Callable[[NDArray[np.float32]], Pixels], bands: int, dtype: DTypeLike = np.float32, nodata: float = np.nan) -> Pixels:
    result = np.empty((bands, scene.pixels.shape[1]), dtype)

    def work(piece: slice) -> None:
        block = scene.pixels[:, piece]
        out, valid = op(block.astype(np.float32, copy=False)), scene.valid(block)
        result[:, piece] = out if valid.all() else np.where(valid, out, np.array(nodata, dtype))

    list(POOL.map(work, scene.pieces()))
    return result


def affine(weights: Floats, bias: Floats) -> Callable[[NDArray[np.float32]], Pixels]:
    narrow, column = weights.astype(np.float32), bias.astype(np.float32)[:, None]
    return lambda block: narrow @ block + column


def write(target: str, pixels: Pixels, like: Profile, nodata: float = np.nan, driver: str = "GTiff", options: Sequence[str] = ()) -> None:
    profile = {key: like[key] for key in ("width", "height", "crs", "transform")}
    if driver == "GTiff":
        profile.update(tiled=True, blockxsize=512, blockysize=512, interleave="band", bigtiff="if_safer")
    if driver == "COG" or options:
        profile.update((option.lower().split("=") for option in options), num_threads="all_cpus")
    with rasterio.Env(GDAL_CACHEMAX=CACHE if driver == "COG" else NO_CACHE):
        with rasterio.open(target, "w", driver, count=len(pixels), dtype=pixels.dtype, nodata=nodata, **profile) as out:
            out.write(pixels.reshape(-1, like["height"], like["width"]))


def scores(scene: Scene, mean: Floats, vectors: Floats) -> Pixels:
    return mapped(scene, affine(vectors, -vectors @ mean), len(vectors))


def rotate(k: int, target: str, scene: Scene, driver: str = "GTiff", options: Sequence[str] = ()) -> None:
    fitted = moments(scene)
    write(target, scores(scene, fitted.mean, axes(fitted.covariance)[1][:k]), scene.profile, np.nan, driver, options)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--bands", type=lambda text: [int(number) for number in text.split(",")])
    parser.add_argument("--format", default="GTiff")
    parser.add_argument("--co", action="append", default=[])
    parser.add_argument("k", type=int)
    parser.add_argument("target")
    parser.add_argument("sources", nargs="+")
    given = parser.parse_args()
    with threadpool_limits(1):
        if os.path.isdir(given.target):
            for source in given.sources:
                rotate(given.k, os.path.join(given.target, os.path.basename(source)), read([source]))
        else:
            rotate(given.k, given.target, read(given.sources, given.bands), given.format, given.co)


if __name__ == "__main__":
    main()
