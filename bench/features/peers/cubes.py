"""Cubes, by the libraries that xarray calls, which are quicker without it."""
from pathlib import Path

import numpy as np
import rasterio
from numpy.typing import NDArray

from peer_numpy import POOL, Floats, Pixels, Scene, axes, moments, rotate, scores, write

from .files import COMPONENTS, load

STEP = 4096  # pixels of a hyperspectral cube


def series(values: Pixels, latitudes: Floats, longitudes: Floats) -> Scene:
    transform = rasterio.Affine(longitudes[1] - longitudes[0], 0, longitudes[0], 0, latitudes[1] - latitudes[0], latitudes[0])
    profile = dict(width=len(longitudes), height=len(latitudes), crs="EPSG:4326", transform=transform, nodata=np.nan)
    return Scene(values.reshape(len(values), -1), profile)


def netcdf_series(folder: Path) -> tuple[Scene, Floats]:
    import netCDF4

    with netCDF4.Dataset(folder / "series.nc") as file:
        file.set_auto_maskandscale(False)
        return series(file["rain"][:], file["lat"][:], file["lon"][:]), file["lat"][:]


def netcdf(folder: Path, out: Path) -> None:
    rotate(COMPONENTS, str(out / "out.tif"), netcdf_series(folder)[0])


def zarr_store(folder: Path, out: Path) -> None:
    import zarr

    group = zarr.open_group(folder / "series.zarr", mode="r")
    rotate(COMPONENTS, str(out / "out.tif"), series(*(group[name][:] for name in ("rain", "lat", "lon"))))


def eof(folder: Path, out: Path) -> None:
    """Take the dates' products, weighted by area, which is far quicker than the eofs package's SVD."""
    scene, latitudes = netcdf_series(folder)
    weights = np.sqrt(np.cos(np.radians(latitudes))).repeat(scene.profile["width"])

    def products(piece: slice) -> Floats:
        block = scene.pixels[:, piece]
        weighted = (block * weights[piece]).compress(scene.valid(block), axis=1)
        return weighted @ weighted.T

    dates = len(scene.pixels)
    centring = np.eye(dates) - 1 / dates
    vectors = axes(centring @ sum(POOL.map(products, scene.pieces())) @ centring)[1][:COMPONENTS]
    write(str(out / "out.tif"), scores(scene, np.zeros(dates), vectors), scene.profile)


def to_netcdf(folder: Path, out: Path) -> None:
    import netCDF4

    scene = load(folder / "scene.tif")
    fitted = moments(scene)
    shape = dict(component=COMPONENTS, y=scene.profile["height"], x=scene.profile["width"])
    with netCDF4.Dataset(out / "out.nc", "w") as file:
        file.set_fill_off()
        for name, size in shape.items():
            file.createDimension(name, size)
        values = scores(scene, fitted.mean, axes(fitted.covariance)[1][:COMPONENTS])
        file.createVariable("components", "f4", tuple(shape))[:] = values.reshape(*shape.values())


def emit(folder: Path, out: Path, count: int = 10) -> None:
    """MNF with the noise from regression. It works on the swath, and puts only the scores on the map."""
    import netCDF4
    import scipy.linalg

    masks_name, name = sorted((folder / "emit").iterdir())
    with netCDF4.Dataset(name) as file, netCDF4.Dataset(masks_name) as masks:
        file.set_auto_maskandscale(False)
        masks.set_auto_maskandscale(False)
        cube, good = file["reflectance"][:], np.flatnonzero(file["sensor_band_parameters/good_wavelengths"][:])
        columns, rows, transform = file["location/glt_x"][:], file["location/glt_y"][:], file.geotransform
        clear = ~masks["mask"][:][..., [0, 1, 3, 4]].any(axis=2).ravel()
    pixels = cube.reshape(-1, cube.shape[2])
    clear &= pixels[:, good[0]] != -9999
    pieces = [slice(start, start + STEP) for start in range(0, len(pixels), STEP)]

    def sums(piece: slice) -> tuple[int, Floats, Floats]:
        block, kept = pixels[piece], clear[piece]
        block = (block if kept.all() else block[kept]).take(good, axis=1).astype(np.float64)
        return len(block), block.sum(axis=0), block.T @ block

    n = total = cross = 0
    for own, added, products in POOL.map(sums, pieces):
        n, total, cross = n + own, total + added, cross + products
    mean = total / n
    covariance = (cross - n * np.outer(mean, mean)) / (n - 1)
    vectors = scipy.linalg.eigh(covariance, np.diag(1 / np.diag(np.linalg.inv(covariance))))[1]
    weights = np.zeros((cube.shape[2], count), np.float32)
    weights[good] = vectors[:, ::-1][:, :count]
    offset = (mean @ weights[good]).astype(np.float32)
    swath: NDArray[np.float32] = np.empty((count, len(pixels) + 1), np.float32)  # the last pixel is for the map's margin

    def project(piece: slice) -> None:
        swath[:, :-1][:, piece] = (pixels[piece] @ weights - offset).T

    list(POOL.map(project, pieces))
    swath[:, np.append(~clear, True)] = np.nan
    places = np.where(columns > 0, (rows - 1) * cube.shape[1] + columns - 1, -1)
    grid = dict(width=places.shape[1], height=places.shape[0], crs="EPSG:4326",
                transform=rasterio.Affine.from_gdal(*transform))
    write(str(out / "out.tif"), swath.take(places.ravel(), axis=1), grid)
