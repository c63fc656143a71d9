"""Write a synthetic scene in the layout of EMIT L2A."""
from pathlib import Path

import netCDF4
import numpy as np

BANDS = 285
NAME = "EMIT_L2A_{}_001_20230801T120000_2321308_001.nc"
FLAGS = ["Cloud flag", "Cirrus flag", "Water flag", "Spacecraft Flag", "Dilated Cloud Flag",
         "AOD550", "H2O (g cm-2)", "Aggregate Flag"]


def lookup_table(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """The swath's columns and rows on a map that is turned by 35 degrees, and squeezed as at 37 degrees north."""
    cos, sin, squeeze = np.cos(np.radians(35)), np.sin(np.radians(35)), 0.8
    width, height = int((columns * cos + rows * sin) / squeeze), int(columns * sin + rows * cos)
    y, x = np.mgrid[:height, :width]
    x, y = (x - width / 2) * squeeze, y - height / 2
    column, row = np.floor(x * cos + y * sin + columns / 2), np.floor(y * cos - x * sin + rows / 2)
    inside = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
    return np.where(inside, column + 1, 0), np.where(inside, row + 1, 0)


def create(path: Path, variable: str, rows: int, columns: int, bands: int) -> netCDF4.Dataset:
    file, table = netCDF4.Dataset(path, "w"), lookup_table(rows, columns)
    file.set_fill_off()
    file.summary, file.geotransform = "synthetic", [-115.0, 0.00054, 0, 37.5, 0, -0.00054]
    dimensions = "downtrack", "crosstrack", "bands", "ortho_y", "ortho_x"
    for name, size in zip(dimensions, (rows, columns, bands, *table[0].shape)):
        file.createDimension(name, size)
    file.createVariable(variable, "f4", ("downtrack", "crosstrack", "bands"), fill_value=-9999)
    for name, values in zip(("glt_x", "glt_y"), table):
        file.createVariable(f"location/{name}", "i4", ("ortho_y", "ortho_x"), fill_value=0)[:] = values
    return file


def make(folder: Path, rows: int, columns: int) -> None:
    folder.mkdir()
    rng, centres = np.random.default_rng(0), np.linspace(381, 2493, BANDS)
    good = ~(((centres > 1325) & (centres < 1435)) | ((centres > 1770) & (centres < 1962)))
    spectra = np.cumsum(rng.normal(0, 0.004, (12, BANDS)), axis=1).astype(np.float32)
    with create(folder / NAME.format("MASK"), "mask", rows, columns, len(FLAGS)) as file:
        file.createVariable("sensor_band_parameters/mask_bands", str, ("bands",))[:] = np.array(FLAGS, object)
        mask = np.zeros((rows, columns, len(FLAGS)), np.float32)
        mask[rows // 4 : rows // 3, : columns // 2, 0] = 1
        file["mask"][:] = mask
    with create(folder / NAME.format("RFL"), "reflectance", rows, columns, BANDS) as file:
        for name, values in ("wavelengths", centres), ("fwhm", np.full(BANDS, 8.5)), ("good_wavelengths", good):
            file.createVariable(f"sensor_band_parameters/{name}", "f4", ("bands",))[:] = values
        for top in range(0, rows, 64):
            y, x = np.mgrid[top : min(top + 64, rows), :columns]
            shares = np.stack([np.sin(x / (9 + 7 * k) + y / (80 - 5 * k)) / (k + 1) for k in range(len(spectra))], axis=-1)
            values = 0.3 + shares.astype(np.float32) @ spectra + 0.002 * rng.standard_normal((*y.shape, BANDS), np.float32)
            file["reflectance"][top : top + len(y)] = np.where(good, values, np.float32(-0.01))
