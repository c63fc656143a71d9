"""A median composite and its three leading components, by rasterio with NumPy in windows on every core.

usage: peer_median.py OUT.tif DATE.tif...

It sorts the dates, which is several times faster than np.nanmedian, and keeps the composite in memory between its passes.
"""
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio.windows import Window
from threadpoolctl import threadpool_limits

target, *dates = sys.argv[1:]
own = threading.local()
Block = NDArray[np.float32]  # bands, pixels


def composite(window: Window) -> tuple[Block, NDArray[np.bool_]]:
    if not hasattr(own, "files"):
        own.files = [rasterio.open(date) for date in dates]
    stack = np.stack([file.read(window=window).reshape(file.count, -1) for file in own.files], axis=-1)
    valid = (stack != 0).all(axis=0)
    count = valid.sum(axis=-1)
    if not count.any():
        return np.zeros(stack.shape[:2], np.float32), count > 0
    stack[:, ~valid] = 65535
    stack.sort(axis=-1)
    low, high = (np.take_along_axis(stack, at[None, :, None], -1)[..., 0] for at in (np.maximum(count - 1, 0) // 2, count // 2))
    return (low.astype(np.float32) + high) / 2, count > 0


def moments(part: tuple[Block, NDArray[np.bool_]]) -> tuple[int, NDArray[np.float64], NDArray[np.float64]]:
    block = part[0].compress(part[1], axis=1).astype(np.float64)
    return block.shape[1], block.sum(axis=1), block @ block.T


with rasterio.open(dates[0]) as first:
    windows, grid = [window for _, window in first.block_windows(1)], {key: first.profile[key] for key in ("width", "height", "crs", "transform")}
with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool, threadpool_limits(1), rasterio.Env(GDAL_CACHEMAX=64):
    parts = list(pool.map(composite, windows))
    pixels, total, cross = (sum(column) for column in zip(*pool.map(moments, parts)))
    mean = total / pixels
    weights = np.linalg.eigh(cross - pixels * np.outer(mean, mean))[1][:, :-4:-1].T.astype(np.float32)
    scores = pool.map(lambda part: np.where(part[1], weights @ part[0] - (weights @ mean.astype(np.float32))[:, None], np.float32("nan")), parts)
    with rasterio.open(target, "w", "GTiff", count=3, dtype="float32", tiled=True, blockxsize=512, blockysize=512, interleave="band", **grid) as out:
        for window, block in zip(windows, scores):
            out.write(block.reshape(3, window.height, window.width), window=window)
