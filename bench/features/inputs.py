"""Make inputs of table.py, with whatever they are made from.

usage: python -m features.inputs PCRASTER SCENE_DIR FOLDER NAME...

FOLDER's own name is their size in megapixels. Their pixels are those of the scenes of scenes.py, mirrored to fill it.
"""
import pickle
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import netCDF4
import numpy as np
import rasterio
import zarr
from numpy.typing import NDArray
from osgeo import gdal, ogr, osr
from rasterio.io import DatasetWriter
from rasterio.windows import Window

from . import emit

gdal.UseExceptions()
GRID = rasterio.Affine(30, 0, 300000, 0, -30, 5900000)
TILE, DATES, MONTHS, CLASSES = 512, 12, 60, 12
DEFLATE = dict(compress="deflate", predictor=2, zlevel=1, num_threads="all_cpus")
# Models are trained on the inputs of this size, so that every size is labelled by the same ones.
TRAINING_SIZE = "1.2"
MAPPED_SIZE = "40"  # the largest scene that is clustered

Pixels = NDArray[np.number]  # bands, rows, columns


@cache
def sample(scene: Path, window: tuple[int, int, int, int]) -> Pixels:
    with rasterio.open(scene) as source:
        return source.read(window=Window(*window))


def mirrored(start: int, count: int, side: int) -> NDArray[np.int_]:
    index = np.arange(start, start + count) % (2 * side)
    return np.minimum(index, 2 * side - 1 - index)


class Case(NamedTuple):
    program: str
    scenes: Path
    folder: Path

    def shape(self) -> tuple[int, int]:
        """Return rows and columns, both odd."""
        pixels = float(self.folder.name) * 1e6
        return int((pixels * 0.8) ** 0.5) | 1, int((pixels / 0.8) ** 0.5) | 1

    def of_size(self, megapixels: str) -> "Case":
        return self._replace(folder=self.folder.with_name(megapixels))

    def need(self, name: str) -> Path:
        """Make an input if it is missing. It takes its name only when it is whole."""
        if not (self.folder / name).exists():
            draft = self.folder / f"draft-{name}"
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            MAKERS[name](self, draft / name)
            for made in sorted(draft.iterdir(), key=lambda path: path.name == name):
                made.replace(self.folder / made.name)
            draft.rmdir()
        return self.folder / name

    def run(self, *arguments: str | Path) -> None:
        subprocess.run([self.program, *arguments, "--quiet"], check=True, stderr=subprocess.DEVNULL)

    def stripes(self, pixels: Pixels, step: int = TILE) -> Iterator[tuple[Window, Pixels]]:
        rows, columns = self.shape()
        for top in range(0, rows, step):
            height = min(step, rows - top)
            stripe = pixels.take(mirrored(top, height, pixels.shape[1]), axis=1)
            yield Window(0, top, columns, height), stripe.take(mirrored(0, columns, pixels.shape[2]), axis=2)

    def landscape(self) -> Iterator[tuple[Window, Pixels]]:
        """Yield six bands, with a corner of 0."""
        rows, columns = self.shape()
        for window, block in self.stripes(sample(self.scenes / "multi-raw.tif", (2111, 2203, 3301, 3109))):
            y, x = np.ogrid[window.row_off : window.row_off + window.height, :columns]
            yield window, block * (y / rows + x / columns > 0.3)

    def spectra(self) -> Pixels:
        return sample(self.scenes / "hyper.bil", (101, 57, 503, 409))

    def create(self, path: Path, **options: object) -> DatasetWriter:
        rows, columns = self.shape()
        usual = dict(driver="GTiff", width=columns, height=rows, count=6, dtype="uint16", nodata=0, crs="EPSG:32633",
                     transform=GRID, tiled=True, blockxsize=TILE, blockysize=TILE)
        return rasterio.open(path, "w", **usual | options)


def scene(case: Case, path: Path, change: Callable[[Pixels], Pixels] = lambda block: block, **options: object) -> None:
    with case.create(path, **options) as out:
        for window, block in case.landscape():
            out.write(change(block), window=window)


def later(case: Case, path: Path) -> None:
    """Give the scene another calibration and noise, and mirror a tenth of its rows."""
    rng = np.random.default_rng(0)

    def change(block: Pixels) -> Pixels:
        tenth = block.shape[1] // 10
        block[:, :tenth] = block[:, :tenth, ::-1]
        return (block - block // 8 + 100 + rng.integers(0, 64, block.shape, np.uint16)) * (block > 0)

    scene(case, path, change)


def dates(case: Case, folder: Path) -> None:
    """Write dates that differ in noise, and in the fifth of each that is lost to clouds."""
    rng = np.random.default_rng(0)

    def change(block: Pixels) -> Pixels:
        is_clear = (rng.random((TILE // 32, block.shape[2] // 32 + 1)) > 0.2).repeat(32, 0).repeat(32, 1)
        is_valid = is_clear[: block.shape[1], : block.shape[2]] & (block > 0)
        return (block + rng.integers(0, 32, block.shape, np.uint16)) * is_valid

    folder.mkdir()
    for date in range(DATES):
        scene(case, folder / f"{date:02}.tif", change, **DEFLATE)


def tiles(case: Case, folder: Path) -> None:
    """Write each block of deflate.tif as a file."""
    folder.mkdir()
    for stripe, block in case.landscape():
        for left in range(0, stripe.width, TILE):
            tile, corner = block[:, :, left : left + TILE], GRID * rasterio.Affine.translation(left, stripe.row_off)
            place = dict(width=tile.shape[2], height=tile.shape[1], transform=corner)
            with case.create(folder / f"{stripe.row_off:05}-{left:05}.tif", **place, **DEFLATE) as out:
                out.write(tile)


def next_zone(case: Case, path: Path) -> None:
    gdal.Warp(path, case.need("scene.tif"), dstSRS="EPSG:32632", creationOptions=["TILED=YES"])


def cube(case: Case, path: Path) -> None:
    rows, columns = case.shape()
    bands = len(case.spectra())
    with rasterio.open(path, "w", "ENVI", columns, rows, bands, "EPSG:32633", GRID, "int16", interleave="bil") as out:
        for window, block in case.stripes(case.spectra(), 64):
            out.write(block, window=window)


def series_axes(case: Case) -> dict[str, tuple[str, NDArray[np.float64]]]:
    rows, columns = case.shape()
    return {
        "time": ("days since 2000-01-01", np.arange(MONTHS) * 30.0),
        "lat": ("degrees_north", np.linspace(-60, 60, rows)),
        "lon": ("degrees_east", np.linspace(-75, 75, columns)),
    }


def fill_series(case: Case, array: netCDF4.Variable | zarr.Array) -> None:
    for window, block in case.stripes(case.spectra()[:MONTHS], 200):
        array[:, window.row_off : window.row_off + window.height] = block * np.float32(0.01)


def netcdf_series(case: Case, path: Path) -> None:
    with netCDF4.Dataset(path, "w") as file:
        for name, (units, values) in series_axes(case).items():
            file.createDimension(name, len(values))
            file.createVariable(name, "f8", name)[:] = values
            file[name].units = units
        packing = dict(zlib=True, complevel=1, chunksizes=(12, 200, 200), fill_value=np.nan)
        fill_series(case, file.createVariable("rain", "f4", tuple(file.dimensions), **packing))


def zarr_series(case: Case, path: Path) -> None:
    """Write what xarray does in Zarr's version 2, with its usual Blosc."""
    group, axes = zarr.open_group(path, mode="w", zarr_format=2), series_axes(case)
    for name, (units, values) in axes.items():
        group.create_array(name, data=values, fill_value=np.nan, attributes=dict(units=units, _ARRAY_DIMENSIONS=[name]))
    layout = dict(shape=(MONTHS, *case.shape()), chunks=(12, 200, 200), attributes=dict(_ARRAY_DIMENSIONS=list(axes)))
    blosc = dict(id="blosc", cname="lz4", clevel=5, shuffle=1)
    fill_series(case, group.create_array("rain", dtype="f4", fill_value=np.nan, compressors=blosc, **layout))


def fields(case: Case, path: Path) -> None:
    """Write a disc of about 110 pixels for every 8,000, with the class of the cleaned map at its centre."""
    rng, (rows, columns) = np.random.default_rng(0), case.shape()
    with rasterio.open(case.need("cover.tif")) as source:
        classes = source.read()[0]
    with gdal.GetDriverByName("GPKG").CreateVector(path) as file:
        layer = file.CreateLayer("fields", osr.SpatialReference(epsg=32633), ogr.wkbPolygon)
        layer.CreateField(ogr.FieldDefn("class", ogr.OFTInteger))
        layer.StartTransaction()
        for y, x in rng.integers((rows, columns), size=(max(60, rows * columns // 8000), 2)):
            if classes[y, x]:
                feature, centre = ogr.Feature(layer.GetLayerDefn()), GRID * (x + 0.5, y + 0.5)
                feature["class"] = int(classes[y, x])
                feature.SetGeometry(ogr.CreateGeometryFromWkt(f"POINT ({centre[0]} {centre[1]})").Buffer(180, 3))
                layer.CreateFeature(feature)
        layer.CommitTransaction()


def model(case: Case, path: Path) -> None:
    """Train ours, and beside it the peer's."""
    from .peers import training  # only this pays for importing scikit-learn

    source = case.of_size(TRAINING_SIZE)
    if source != case:
        for file in source.need(path.name), source.folder / f"{path.stem}.pickle":
            shutil.copy(file, path.parent)
        return
    reference = "--training", case.need("fields.gpkg"), "--field", "class"
    case.run("signatures", "create", "--model", path.stem, *reference, case.need("scene.tif"), path)
    path.with_suffix(".pickle").write_bytes(pickle.dumps(training.MODELS[path.stem](*training.marked(case.folder)[:2])))


def class_map(case: Case, path: Path, source: str, *command: str) -> None:
    """Run a command on a source or, for a large map, mirror a smaller one."""
    if float(case.folder.name) <= float(MAPPED_SIZE):
        case.run(*command, case.need(source), path)
        return
    with rasterio.open(case.of_size(MAPPED_SIZE).need(path.name)) as smaller:
        classes = smaller.read()
    with case.create(path, count=1, dtype="uint8", **DEFLATE | dict(predictor=1)) as out:
        for window, block in case.stripes(classes):
            out.write(block, window=window)


def legend(_: Case, path: Path) -> None:
    path.write_text("id,name\n" + "".join(f"{n},Cover {(n + 2) // 3}\n" for n in range(1, CLASSES + 1)))


MAKERS: dict[str, Callable[[Case, Path], None]] = {
    "scene.tif": scene,
    "deflate.tif": lambda case, path: scene(case, path, **DEFLATE),
    "later.tif": later,
    "dates": dates,
    "tiles": tiles,
    "next-zone.tif": next_zone,
    "cube.bil": cube,
    "target.csv": lambda case, path: np.savetxt(path, case.spectra()[:, 20, 70]),
    "series.nc": netcdf_series,
    "series.zarr": zarr_series,
    "emit": lambda case, path: emit.make(path, *case.shape()),
    "fields.gpkg": fields,
    **{f"{kind}.json": model for kind in ("gaussian", "svm", "forest")},
    "legend.csv": legend,
    "map.tif": lambda case, path: class_map(case, path, "scene.tif", "cluster", f"--classes={CLASSES}"),
    "cover.tif": lambda case, path: class_map(case, path, "map.tif", "classes", "edit", "--majority=5", "--min-area=20px"),
    "survey.gpkg": lambda case, path: case.run("classes", "sample", "--points=50", case.need("cover.tif"), path),
}

if __name__ == "__main__":
    for wanted in sys.argv[4:]:
        Case(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])).need(wanted)
