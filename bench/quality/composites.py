"""Check medians and indices against NumPy's, on a real Landsat 7 scene.

usage: composites.py PCRASTER DATA_DIR

Needs Debian's python3-gdal. It exits 1 where they differ.
"""
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from osgeo import gdal

gdal.UseExceptions()
DATES, TOLERANCE = 6, 1e-5
NAMES = ["blue", "green", "red", "nir", "swir16", "swir22"]


def save(name: Path, values: np.ndarray, like: gdal.Dataset) -> Path:
    raster = gdal.GetDriverByName("GTiff").Create(str(name), like.RasterXSize, like.RasterYSize, len(values), gdal.GDT_Float32)
    raster.SetGeoTransform(like.GetGeoTransform())
    raster.SetProjection(like.GetProjection())
    for i, plane in enumerate(values):
        raster.GetRasterBand(i + 1).WriteArray(plane)
        raster.GetRasterBand(i + 1).SetDescription(NAMES[i])
    return name


def bands_seen(program: str, folder: Path, *arguments: str | Path) -> np.ndarray:
    """Return the bands that a run takes in, by rotating all their components back."""
    flags = ["--quiet", "--overwrite", "--type", "float64"]
    subprocess.run([program, *flags, *arguments, folder / "pc.tif"], check=True)
    subprocess.run([program, "inverse", *flags, folder / "pc.tif", folder / "back.tif"], check=True)
    return gdal.Open(str(folder / "back.tif")).ReadAsArray()


def agrees(name: str, got: np.ndarray, want: np.ndarray) -> bool:
    same_gaps, error = np.array_equal(np.isnan(got), np.isnan(want)), np.nanmax(np.abs(got - want))
    print(f"{name}: the same gaps as NumPy: {same_gaps}; the largest difference is {error:.2g} (target {TOLERANCE})")
    return same_gaps and error <= TOLERANCE


def check(program: str, scene: gdal.Dataset, folder: Path) -> bool:
    rng, reflectance = np.random.default_rng(1), scene.ReadAsArray() / 255
    dates = (reflectance * rng.normal(1, 0.03, (DATES, *reflectance.shape))).astype(np.float32)
    dates = np.where(rng.random((DATES, 1, *reflectance.shape[1:])) < 0.4, np.nan, dates).astype(np.float64)
    files = [save(folder / f"date{i}.tif", date, scene) for i, date in enumerate(dates)]
    with warnings.catch_warnings(action="ignore"):  # some pixels are clouded on every date
        median = np.nanmedian(dates, axis=0)
    blue, green, red, nir, swir1, swir2 = dates[0]
    indices = {
        "ndvi": (nir - red) / (nir + red), "savi": 1.5 * (nir - red) / (nir + red + 0.5), "ndwi": (green - nir) / (green + nir),
        "mndwi": (green - swir1) / (green + swir1), "ndmi": (nir - swir1) / (nir + swir1), "nbr": (nir - swir2) / (nir + swir2),
        "own": np.sqrt(blue) * np.log(nir / red),
    }
    computed = bands_seen(program, folder, "--bands", ",".join(indices), "--index", "own=sqrt(blue) * log(nir / red)", files[0])
    return all([
        agrees("median", bands_seen(program, folder, "--mosaic", "median", *files), median),
        agrees("indices", computed, np.array(list(indices.values()))),
    ])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not check(sys.argv[1], gdal.Open(f"{sys.argv[2]}/landsat7-olinda/L7_ETMs.tif"), Path(scratch)))
