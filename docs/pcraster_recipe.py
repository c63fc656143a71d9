"""Runs pcraster from Python, and reads its rasters. Copy this file beside your script; python.md shows its use."""

import json
import os
import subprocess
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import xarray as xr


class PcrasterError(RuntimeError):
    """A run that failed, with the program's own message."""


def run(*arguments: str | float | Path) -> Any:
    """Runs a command, an argument for each word, and returns its JSON, whose keys depend on the command."""
    program = os.environ.get("PCRASTER", "pcraster")
    command = [program, "--json", "--quiet", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        raise PcrasterError(done.stderr.strip() or f"pcraster ended with code {done.returncode}")
    for line in done.stderr.splitlines():
        warnings.warn(line.removeprefix("warning: "), stacklevel=2)
    return json.loads(done.stdout)


def read(name: str | Path) -> xr.DataArray:
    """Reads a raster as (band, y, x), with each band's scale and offset applied, and NaN where it has no data."""
    with rasterio.open(name) as raster:
        floats = np.result_type(np.float32, *raster.dtypes)
        values = raster.read(masked=True, out_dtype=floats).filled(np.nan)
        values *= np.reshape(raster.scales, (-1, 1, 1))
        values += np.reshape(raster.offsets, (-1, 1, 1))
        names = [text or f"band {number}" for number, text in enumerate(raster.descriptions, 1)]
        grid, crs = raster.transform, raster.crs

    array = xr.DataArray(values, dims=("band", "y", "x"), coords={"band": names})
    array.attrs.update(crs=crs.to_wkt() if crs else "", transform=grid[:6])
    if grid.b or grid.d:  # a rotated grid has no one x for a column
        return array
    return array.assign_coords(
        x=grid.c + grid.a * (np.arange(array.sizes["x"]) + 0.5),
        y=grid.f + grid.e * (np.arange(array.sizes["y"]) + 0.5),
    )
