"""Finished maps, by NumPy, GRASS, and the functions behind gdal_sieve.py and gdal_polygonize.py."""
import shlex
import subprocess
from pathlib import Path

import numpy as np
import rasterio
from numpy.typing import NDArray

from peer_numpy import POOL, Scene

from .files import load, save_classes

CLASSES, SIDE, LEAST_PATCH, POINTS, STRIP = 12, 5, 6, 50, 32
Classes = NDArray[np.uint8]


def counted(scene: Scene) -> NDArray[np.int_]:
    """Return the pixels of each class in each piece. Comparing bytes is quicker than np.bincount for so few classes."""
    def count(piece: slice) -> list[int]:
        return [np.count_nonzero(scene.pixels[0, piece] == label) for label in range(1, CLASSES + 1)]

    return np.array(list(POOL.map(count, scene.pieces())))


def legend(folder: Path, out: Path) -> None:
    scene, new_ids = load(folder / "map.tif"), ((np.arange(256) + 2) // 3).astype(np.uint8)
    pieces = POOL.map(lambda piece: new_ids.take(scene.pixels[0, piece]), scene.pieces())
    save_classes(out, np.concatenate(list(pieces)), scene.profile)


def commonest(padded: Classes) -> Classes:
    """Sum each class's votes by shifts along both axes, which is many times quicker than SciPy's filters."""
    rows, columns = (size - SIDE + 1 for size in padded.shape)
    best = np.zeros((rows, columns), np.uint16)  # the votes, above the class
    for label in range(1, CLASSES + 1):
        own = (padded == label).view(np.uint8)
        down = sum(own[i : i + rows] for i in range(SIDE))
        votes = sum(down[:, i : i + columns] for i in range(SIDE))
        np.maximum(best, votes.astype(np.uint16) << 8 | label, out=best)
    return best.astype(np.uint8) * (padded[SIDE // 2 :, SIDE // 2 :][:rows, :columns] > 0)


def majority(folder: Path, out: Path) -> None:
    scene = load(folder / "map.tif")
    padded = np.pad(scene.pixels.reshape(scene.profile["height"], -1), SIDE // 2)
    strips = (padded[top : top + STRIP + SIDE - 1] for top in range(0, scene.profile["height"], STRIP))
    save_classes(out, np.concatenate(list(POOL.map(commonest, strips))), scene.profile)


def neighbors(folder: Path, out: Path) -> None:
    """GRASS on all cores, with both files linked rather than imported."""
    steps = [
        f"r.external -o input={shlex.quote(str(folder / 'map.tif'))} output=in",
        "g.region raster=in",
        f"r.external.out directory={shlex.quote(str(out))} format=GTiff",
        f"r.neighbors input=in output=out.tif method=mode size={SIDE} nprocs=$(nproc)",
    ]
    session = ["grass", "--tmp-location", folder / "map.tif", "--exec"]
    subprocess.run([*session, "sh", "-c", " && ".join(steps)], check=True, capture_output=True)


def sieve(folder: Path, out: Path) -> None:
    from rasterio import features

    scene = load(folder / "map.tif")
    classes = scene.pixels.reshape(scene.profile["height"], -1)
    save_classes(out, features.sieve(classes, LEAST_PATCH, mask=classes > 0), scene.profile)


def polygons(folder: Path, out: Path) -> None:
    from osgeo import gdal, ogr

    gdal.UseExceptions()
    with gdal.Open(folder / "cover.tif") as source, gdal.GetDriverByName("GPKG").CreateVector(out / "out.gpkg") as file:
        layer, band = file.CreateLayer("cover", source.GetSpatialRef(), ogr.wkbPolygon), source.GetRasterBand(1)
        layer.CreateField(ogr.FieldDefn("class", ogr.OFTInteger))
        layer.StartTransaction()
        gdal.Polygonize(band, band.GetMaskBand(), layer, 0)
        layer.CommitTransaction()


def areas(folder: Path, out: Path) -> None:
    np.savetxt(out / "out.txt", counted(load(folder / "map.tif")).sum(axis=0))


def from_to(folder: Path, out: Path) -> None:
    earlier, later = load(folder / "map.tif"), load(folder / "cover.tif")

    def pairs(piece: slice) -> NDArray[np.int_]:
        return np.bincount(earlier.pixels[0, piece] * 16 + later.pixels[0, piece], minlength=256)

    np.savetxt(out / "out.txt", sum(POOL.map(pairs, earlier.pieces())))


def sample(folder: Path, out: Path) -> None:
    from osgeo import gdal, ogr, osr

    gdal.UseExceptions()
    scene, rng = load(folder / "map.tif"), np.random.default_rng(0)
    classes = scene.pixels[0]

    def draw(label: int) -> NDArray[np.int_]:
        places = np.flatnonzero(classes == label)
        return rng.choice(places, min(POINTS, len(places)), replace=False)

    with gdal.GetDriverByName("GPKG").CreateVector(out / "out.gpkg") as file:
        layer = file.CreateLayer("survey", osr.SpatialReference(scene.profile["crs"].to_wkt()), ogr.wkbPoint)
        layer.CreateField(ogr.FieldDefn("class", ogr.OFTInteger))
        layer.StartTransaction()
        for place in np.concatenate(list(POOL.map(draw, range(1, CLASSES + 1)))):
            row, column = divmod(place, scene.profile["width"])
            feature, (x, y) = ogr.Feature(layer.GetLayerDefn()), scene.profile["transform"] * (column + 0.5, row + 0.5)
            feature["class"] = int(classes[place])
            feature.SetGeometry(ogr.CreateGeometryFromWkt(f"POINT ({x} {y})"))
            layer.CreateFeature(feature)
        layer.CommitTransaction()


def assess(folder: Path, out: Path) -> None:
    """Return the confusion matrix weighted by the classes' areas, from which Olofsson's estimates follow."""
    from osgeo import gdal

    gdal.UseExceptions()
    scene = load(folder / "map.tif")
    with gdal.OpenEx(folder / "survey.gpkg") as file:
        x, y, truth = np.array([(*f.GetGeometryRef().GetPoint_2D(), f["class"]) for f in file.GetLayer()]).T
    rows, columns = rasterio.transform.rowcol(scene.profile["transform"], x, y)
    matrix = np.zeros((CLASSES + 1, CLASSES + 1))
    np.add.at(matrix, (scene.pixels.reshape(scene.profile["height"], -1)[rows, columns], truth.astype(int)), 1)
    np.savetxt(out / "out.txt", matrix[1:] * (counted(scene).sum(axis=0) / matrix[1:].sum(axis=1).clip(1))[:, None])
