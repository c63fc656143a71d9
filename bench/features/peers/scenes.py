"""Scenes that are warped, mosaicked or computed, and then rotated."""
import os
import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio.profiles import Profile
from rasterio.warp import Resampling
from rasterio.warp import reproject as warp
from rasterio.windows import Window, from_bounds

from peer_numpy import POOL, Pixels, Scene, mapped, rotate

from .files import COMPONENTS, load


def save(out: Path, scene: Scene) -> None:
    rotate(COMPONENTS, str(out / "out.tif"), scene)


def warped(scene: Scene, grid: Profile, method: Resampling) -> Pixels:
    own = scene.profile
    result = np.zeros((len(scene.pixels), grid["height"], grid["width"]), scene.pixels.dtype)
    warp(scene.pixels.reshape(-1, own["height"], own["width"]), result, own["transform"], src_crs=own["crs"], src_nodata=0,
         dst_transform=grid["transform"], dst_crs=grid["crs"], resampling=method, num_threads=os.process_cpu_count())
    return result.reshape(len(result), -1)


def resample(folder: Path, out: Path, metres: float, method: Resampling) -> None:
    scene = load(folder / "scene.tif")
    grid, factor = dict(scene.profile), metres / scene.profile["transform"].a
    grid.update(width=round(grid["width"] / factor), height=round(grid["height"] / factor),
                transform=grid["transform"] * rasterio.Affine.scale(factor))
    save(out, Scene(warped(scene, grid, method), grid))


def average(folder: Path, out: Path) -> None:
    resample(folder, out, 75, Resampling.average)


def bilinear(folder: Path, out: Path) -> None:
    resample(folder, out, 20, Resampling.bilinear)


def reproject(folder: Path, out: Path) -> None:
    first, second = load(folder / "scene.tif"), load(folder / "next-zone.tif")
    save(out, Scene(np.concatenate([first.pixels, warped(second, first.profile, Resampling.nearest)]), first.profile))


def tiles(folder: Path, out: Path) -> None:
    """Paste tiles that do not overlap. This is quicker than rasterio's merge or a VRT, which read on one core."""
    def read(path: Path) -> tuple[Pixels, tuple[float, ...]]:
        with rasterio.open(path) as source:
            return source.read(), source.bounds

    names = sorted((folder / "tiles").iterdir())
    with rasterio.open(names[0]) as first, rasterio.open(names[-1]) as last:
        grid, (height, width) = first.profile, first.index(last.bounds.right, last.bounds.bottom, op=np.round)
    mosaic = np.zeros((grid["count"], height, width), grid["dtype"])
    for pixels, bounds in POOL.map(read, names):
        mosaic[:, *from_bounds(*bounds, grid["transform"]).round_offsets().round_lengths().toslices()] = pixels
    save(out, Scene(mosaic.reshape(len(mosaic), -1), dict(grid, width=int(width), height=int(height))))


def median(folder: Path, out: Path) -> None:
    """Sort the dates of each block, which is several times faster than np.nanmedian."""
    dates, own = sorted((folder / "dates").iterdir()), threading.local()
    with rasterio.open(dates[0]) as first:
        windows, grid = [window for _, window in first.block_windows(1)], first.profile
    composite = np.empty((grid["count"], grid["height"], grid["width"]), np.float32)

    def fill(window: Window) -> None:
        if not hasattr(own, "files"):
            own.files = [rasterio.open(date) for date in dates]
        stack = np.stack([file.read(window=window) for file in own.files], axis=-1)
        is_valid = (stack != 0).all(axis=0)
        count = is_valid.sum(axis=-1)
        stack[:, ~is_valid] = 65535
        stack.sort(axis=-1)
        middles = np.maximum(count - 1, 0) // 2, count // 2
        low, high = (np.take_along_axis(stack, at[None, ..., None], -1)[..., 0] for at in middles)
        composite[:, *window.toslices()] = (low.astype(np.float32) + high) / 2 * (count > 0)

    with rasterio.Env(GDAL_CACHEMAX=64):
        list(POOL.map(fill, windows))
    save(out, Scene(composite.reshape(len(composite), -1), grid))


def computed(scene: Scene, bands: int, compute: Callable[[NDArray[np.float32]], Pixels]) -> Scene:
    return Scene(mapped(scene, np.errstate(all="ignore")(compute), bands), dict(scene.profile, nodata=np.nan))


def indices(folder: Path, out: Path) -> None:
    def compute(b: NDArray[np.float32]) -> Pixels:
        return np.stack([*b, *((b[i] - b[j]) / (b[i] + b[j]) for i, j in ((3, 2), (1, 3), (3, 4), (3, 5)))])

    save(out, computed(load(folder / "deflate.tif"), 10, compute))


def formula(folder: Path, out: Path) -> None:
    def compute(b: NDArray[np.float32]) -> Pixels:
        return np.stack([np.where(b[3] > b[2], np.log(b[3] / b[2]) * np.sqrt(b[4]), np.exp(-b[5] / b[4])), b[0], b[1]])

    save(out, computed(load(folder / "scene.tif"), 3, compute))
