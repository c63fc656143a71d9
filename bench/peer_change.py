"""IR-MAD as a careful NumPy user writes it: fitted on 50,000 pixels, and mapped in cache-sized pieces on every core.

usage: peer_change.py BEFORE AFTER OUT.tif
"""
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import rasterio
from numpy.typing import NDArray
from scipy.special import chdtrc, chdtri
from threadpoolctl import threadpool_limits

SAMPLE, STEP = 50_000, 16_384
Pixels = NDArray[np.generic]  # bands, pixels


def read(path: str) -> tuple[Pixels, dict]:
    with rasterio.Env(GDAL_NUM_THREADS="ALL_CPUS", GDAL_CACHEMAX=64), rasterio.open(path) as source:
        return source.read().reshape(source.count, -1), source.profile


def fit(sample: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64], float]:
    """Return the map to the variates, its centre, and the threshold of their squared length."""
    n, weights, before = len(sample) // 2, np.ones(sample.shape[1]), 0.0
    for _ in range(50):
        mean = sample @ weights / weights.sum()
        centred = sample - mean[:, None]
        covariance = (centred * weights) @ centred.T / weights.sum() + np.eye(2 * n) / 12
        a, b = (np.linalg.inv(np.linalg.cholesky(part)) for part in (covariance[:n, :n], covariance[n:, n:]))
        left, correlations, right = np.linalg.svd(a @ covariance[:n, n:] @ b.T)
        variates = np.hstack([left.T @ a, -right @ b]) / np.sqrt(2 * (1 - correlations))[:, None]
        squares = ((variates @ centred) ** 2).sum(axis=0)
        if np.abs(correlations - before).max() <= 1e-3:
            break
        weights, before = chdtrc(n, squares), correlations
    return variates, mean, np.median(squares) * chdtri(n, 0.001) / chdtri(n, 0.5)


def label(start: int) -> None:
    block = np.concatenate([earlier[:, start : start + STEP], later[:, start : start + STEP]])
    scores = weights32 @ block.astype(np.float32) - offset32
    labels[start : start + STEP] = (1 + (np.einsum("ij,ij->j", scores, scores) > threshold)) * (block != nodata).all(axis=0)


pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
(earlier, profile), (later, _) = pool.map(read, sys.argv[1:3])
nodata, labels = profile["nodata"] or 0, np.empty(earlier.shape[1], np.uint8)
places = np.random.default_rng(0).integers(0, len(labels), 3 * SAMPLE)
drawn = np.concatenate([earlier[:, places], later[:, places]])
with threadpool_limits(1):
    to_variates, centre, threshold = fit(drawn[:, (drawn != nodata).all(axis=0)][:, :SAMPLE].astype(np.float64))
    weights32, offset32 = to_variates.astype(np.float32), (to_variates @ centre).astype(np.float32)[:, None]
    list(pool.map(label, range(0, len(labels), STEP)))
grid = {key: profile[key] for key in ("width", "height", "crs", "transform")}
tiles = dict(driver="GTiff", tiled=True, blockxsize=512, blockysize=512, compress="deflate", zlevel=1, num_threads="all_cpus")
with rasterio.open(sys.argv[3], "w", count=1, dtype="uint8", nodata=0, **grid, **tiles) as out:
    out.write(labels.reshape(1, grid["height"], grid["width"]))
