"""MNF of an EMIT scene as a careful Python user writes it, with the noise from regression and the result on the map.

usage: peer_emit.py K SCENE OUT.tif

It reads the cube once and whole, works on the swath in pieces on every core, and maps only the scores.
"""
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import netCDF4
import numpy as np
import rasterio
import scipy.linalg
from threadpoolctl import threadpool_limits

STEP = 4096
count, scene, target = int(sys.argv[1]), *sys.argv[2:]
with netCDF4.Dataset(scene) as file, netCDF4.Dataset(scene.replace("_RFL_", "_MASK_")) as masks:
    file.set_auto_maskandscale(False)
    masks.set_auto_maskandscale(False)
    cube, good = file["reflectance"][:], np.flatnonzero(file["sensor_band_parameters/good_wavelengths"][:])
    columns, rows, transform = file["location/glt_x"][:], file["location/glt_y"][:], file.geotransform
    clear = ~masks["mask"][:][..., [0, 1, 3, 4]].any(axis=2).ravel()
pixels = cube.reshape(-1, cube.shape[2])
clear &= pixels[:, good[0]] != -9999
starts = range(0, len(pixels), STEP)


def moments(start: int) -> tuple[int, np.ndarray, np.ndarray]:
    block, kept = pixels[start : start + STEP], clear[start : start + STEP]
    block = (block if kept.all() else block[kept]).take(good, axis=1).astype(np.float64)
    return len(block), block.sum(axis=0), block.T @ block


def project(start: int) -> None:
    scores[:-1][start : start + STEP] = pixels[start : start + STEP] @ weights - offset


with threadpool_limits(1), ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    n = total = cross = 0
    for own, sums, products in pool.map(moments, starts):
        n, total, cross = n + own, total + sums, cross + products
    mean = total / n
    covariance = (cross - n * np.outer(mean, mean)) / (n - 1)
    values, vectors = scipy.linalg.eigh(covariance, np.diag(1 / np.diag(np.linalg.inv(covariance))))
    weights = np.zeros((cube.shape[2], count), np.float32)
    weights[good] = vectors[:, ::-1][:, :count]
    offset = (mean @ weights[good]).astype(np.float32)
    scores = np.empty((len(pixels) + 1, count), np.float32)
    list(pool.map(project, starts))

scores[:-1][~clear] = scores[-1] = np.nan
places = np.where(columns > 0, (rows - 1) * cube.shape[1] + columns - 1, -1)
layout = dict(driver="GTiff", tiled=True, interleave="band", width=places.shape[1], height=places.shape[0], count=count, dtype="float32")
with rasterio.open(target, "w", nodata=np.nan, crs="EPSG:4326", transform=rasterio.Affine.from_gdal(*transform), **layout) as out:
    for band in range(count):
        out.write(np.ascontiguousarray(scores[:, band]).take(places), band + 1)
print(*values[::-1][:count])
