"""Runs the code of docs/python.md on synthetic rasters. The expected values come from NumPy alone.

Usage: check-python.py PROGRAM
"""

import os
import re
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import rasterio
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from numpy.typing import NDArray

DOCS = Path(__file__).resolve().parent.parent / "docs"
sys.path.insert(0, str(DOCS))
from pcraster_recipe import read, run  # noqa: E402

Floats = NDArray[np.float64]
HEIGHT, WIDTH, COLLAR = 40, 60, 4
GRID = rasterio.Affine(30, 0, 500_000, 0, -30, 4_000_000)
COVERS = np.array(
    [[500, 800, 600, 3000, 1700, 900], [900, 1200, 1500, 2000, 2800, 2400], [700, 600, 500, 400, 300, 300]]
)
COVER_OF_COLUMN = np.repeat([0, 1, 2], [30, 20, 10])


def write_scene(name: str, grid: rasterio.Affine) -> Floats:
    """Writes three stripes of cover under a collar of nodata, and returns the valid pixels as (row, column, band)."""
    noise = np.random.default_rng(1).normal(size=(HEIGHT, WIDTH, 6)) * [10, 15, 20, 60, 30, 25]
    stored = (COVERS[COVER_OF_COLUMN] + noise).astype(np.uint16)
    stored[:COLLAR] = 0
    with rasterio.open(name, "w", "GTiff", WIDTH, HEIGHT, 6, "EPSG:32633", grid, "uint16", nodata=0) as scene:
        scene.write(stored.transpose(2, 0, 1))
    return stored[COLLAR:].astype(np.float64)


def make_series() -> xr.DataArray:
    random = np.random.default_rng(2)
    values = 15 + random.normal(size=(10, 20, 2)) @ random.normal(size=(2, 12)) + random.normal(0, 0.1, (10, 20, 12))
    return xr.DataArray(
        values.transpose(2, 0, 1),
        dims=("time", "lat", "lon"),
        coords={
            "time": np.arange("2020-01", "2021-01", dtype="datetime64[M]").astype("datetime64[ns]"),
            "lat": np.arange(10) - 4.5,
            "lon": np.arange(20) + 150.5,
        },
    )


def principal_axes(pixels: Floats, count: int) -> tuple[Floats, Floats, Floats]:
    """Returns the mean, the shares of the variance, and the leading axes with their largest weights positive."""
    table = pixels.reshape(-1, pixels.shape[-1])
    mean = table.mean(axis=0)
    _, singular, axes = np.linalg.svd(table - mean, full_matrices=False)
    axes = np.array([axis * np.sign(axis[np.abs(axis).argmax()]) for axis in axes[:count]])
    return mean, (singular**2 / (singular**2).sum())[:count], axes


def check_scores(array: xr.DataArray, expected: Floats, tolerance: float) -> None:
    assert_equal(np.isnan(array.values[:, :COLLAR]).all(), True)
    assert_allclose(array.values[:, COLLAR:], expected.transpose(2, 0, 1), atol=tolerance)


def check_page() -> None:
    pixels, series = write_scene("scene.tif", GRID), make_series()
    page = {"series": series}
    for block in re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL):
        exec(block, page)

    mean, shares, axes = principal_axes(pixels, 3)
    check_scores(page["components"], (pixels - mean) @ axes.T, 1e-3)
    assert_array_equal(page["first"], page["components"][0])
    assert_array_equal(page["components"].x, np.arange(500_015, 501_800, 30))
    assert_array_equal(page["components"].y, np.arange(3_999_985, 3_998_800, -30))
    assert_equal(rasterio.CRS.from_wkt(page["components"].crs).to_epsg(), 32633)
    assert_allclose(page["shares"], shares)
    assert_allclose(page["scores"], (page["spectra"] - mean) @ axes.T)

    for cover in range(len(COVERS)):
        stripe = COVER_OF_COLUMN == cover
        (found,) = np.unique(page["classes"].values[COLLAR:, stripe])
        assert_allclose(page["hectares"][found], stripe.sum() * (HEIGHT - COLLAR) * 0.09)
        assert_allclose(page["class_means"].sel(id=found), pixels[:, stripe].mean(axis=(0, 1)), rtol=1e-5)

    cells = series.values.transpose(1, 2, 0)
    mean, _, axes = principal_axes(cells, 2)
    left_out = cells - mean - (cells - mean) @ axes.T @ axes
    assert_allclose((series - page["smoothed"]).values, left_out.transpose(2, 0, 1), atol=1e-5)
    assert_array_equal(page["smoothed"].lat, series.lat[::-1])

    assert_equal("band 9" in page["message"], True, page["message"])
    assert_equal(Path("nine.tif").exists(), False)


def check_other_rasters() -> None:
    """Integer components have a scale for each band. The grid is rotated, and a shell would mangle the name."""
    name = "my $cene *.tif"
    pixels = write_scene(name, GRID * rasterio.Affine.rotation(20))
    mean, _, axes = principal_axes(pixels, 3)
    array = read(run("--components", 3, "--type", "int16", Path(name), "integers.tif")["output"])
    check_scores(array, (pixels - mean) @ axes.T, 0.1)
    assert_equal(list(array.coords), ["band"])


def check_warnings() -> None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        run("--components", 1, "--classes", 2, "scene.tif", "warned.tif")
        result = run("--overwrite", "--components", 2, "--bands", "1-3", "scene.tif", "warned.tif")
    expected = [note["text"] for note in result["notes"] if note.get("warning")]
    assert_equal(len(expected), 1, "the first run's classes are stale")
    assert_equal([str(warning.message) for warning in caught], expected)


def main() -> None:
    os.environ["PCRASTER"] = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        check_page()
        check_other_rasters()
        check_warnings()
    print("check-python: docs/python.md agrees with NumPy")


if __name__ == "__main__":
    main()
