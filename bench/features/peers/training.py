"""Training on polygons, labelling by what was learnt, and profiles."""
import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from peer_numpy import POOL, Floats, Pixels, affine, mapped, read, write

from .files import load, save_classes

if TYPE_CHECKING:
    from sklearn.ensemble import RandomForestClassifier

SAMPLE, RADII = 50_000, (2, 4, 6, 8)
Labels = NDArray[np.integer]
Plane = NDArray[np.float32]
Gaussians = list[tuple[Floats, Floats]]  # each class's mean and covariance


def marked(folder: Path) -> tuple[Floats, Labels, Labels]:
    """Return the pixels in the polygons, as rows, with their classes and their polygons' numbers."""
    from osgeo import gdal

    gdal.UseExceptions()
    scene = load(folder / "scene.tif")
    numbers = gdal.GetDriverByName("MEM").Create("", scene.profile["width"], scene.profile["height"], 1, gdal.GDT_UInt16)
    numbers.SetGeoTransform(scene.profile["transform"].to_gdal())
    with gdal.OpenEx(folder / "fields.gpkg") as file:
        classes = np.array([0, *(feature["class"] for feature in file.GetLayer())])
        with file.ExecuteSQL("SELECT geom, fid + 0 AS number FROM fields") as layer:
            numbers.SetSpatialRef(layer.GetSpatialRef())
            gdal.RasterizeLayer(numbers, [1], layer, options=["ATTRIBUTE=number"])
    plane = numbers.ReadAsArray().ravel()
    places = np.flatnonzero(plane)
    places = places[scene.valid(scene.pixels[:, places])]
    return scene.pixels[:, places].T.astype(np.float64), classes[plane[places]], plane[places]


def fit_gaussians(pixels: Floats, classes: Labels) -> Gaussians:
    members = (pixels[classes == label] for label in np.unique(classes))
    return [(own.mean(axis=0), np.cov(own.T) + np.eye(pixels.shape[1]) / 12) for own in members]


def fit_svm(pixels: Floats, classes: Labels) -> tuple[Floats, Floats]:
    """Return the weights and biases of liblinear. It sets each class against the rest, which is less work than each pair."""
    from sklearn.svm import LinearSVC

    mean, deviation, step = pixels.mean(axis=0), pixels.std(axis=0), len(pixels) // SAMPLE + 1
    model = LinearSVC().fit((pixels[::step] - mean) / deviation, classes[::step])
    return model.coef_ / deviation, model.intercept_ - model.coef_ @ (mean / deviation)


def fit_forest(pixels: Floats, classes: Labels) -> "RandomForestClassifier":
    from sklearn.ensemble import RandomForestClassifier

    step = len(pixels) // SAMPLE + 1
    model = RandomForestClassifier(100, n_jobs=os.process_cpu_count(), random_state=0).fit(pixels[::step], classes[::step])
    return model.set_params(n_jobs=1)  # a thread for each block of pixels labels faster than one for each tree


MODELS: dict[str, Callable[[Floats, Labels], object]] = {"gaussian": fit_gaussians, "svm": fit_svm, "forest": fit_forest}


def trainer(kind: str) -> Callable[[Path, Path], int]:
    return lambda folder, out: (out / "out.pickle").write_bytes(pickle.dumps(MODELS[kind](*marked(folder)[:2])))


train, train_svm, train_forest = map(trainer, MODELS)


def likelihood_rule(classes: Gaussians) -> Callable[[Pixels], Labels]:
    roots = [np.linalg.inv(np.linalg.cholesky(covariance)) for _, covariance in classes]
    whiteners = [affine(root, -root @ mean) for root, (mean, _) in zip(roots, classes)]
    penalties = np.array([[np.linalg.slogdet(covariance)[1]] for _, covariance in classes], np.float32)

    def label(block: Pixels) -> Labels:
        squares = np.stack([np.einsum("ij,ij->j", z, z) for z in (whiten(block) for whiten in whiteners)])
        return (squares + penalties).argmin(axis=0) + 1

    return label


def holdout(folder: Path, out: Path) -> None:
    pixels, classes, polygons = marked(folder)
    is_held = polygons % 10 < 3
    model = fit_gaussians(pixels[~is_held], classes[~is_held])
    given = likelihood_rule(model)(pixels[is_held].T.astype(np.float32))
    (out / "out.pickle").write_bytes(pickle.dumps((model, np.bincount(256 * given + classes[is_held]))))


def label_scene(folder: Path, out: Path, rule: Callable[[Pixels], Labels]) -> None:
    scene = load(folder / "scene.tif")
    save_classes(out, mapped(scene, rule, 1, np.uint8, 0), scene.profile)


def likeliest(folder: Path, out: Path) -> None:
    """No library has ECHO. This is only its first step, the likeliest class of each pixel."""
    label_scene(folder, out, likelihood_rule(pickle.loads((folder / "gaussian.pickle").read_bytes())))


def svm(folder: Path, out: Path) -> None:
    margins = affine(*pickle.loads((folder / "svm.pickle").read_bytes()))
    label_scene(folder, out, lambda block: margins(block).argmax(axis=0) + 1)


def forest(folder: Path, out: Path) -> None:
    model = pickle.loads((folder / "forest.pickle").read_bytes())
    label_scene(folder, out, lambda block: model.predict(block.T))


def opening(band: Plane, radius: int) -> Plane:
    """Open by reconstruction, stopped after as many steps as the radius. NaN has no say, and stops the steps."""
    from skimage.morphology import dilation, disk, erosion

    ceiling = np.where(np.isnan(band), -np.inf, band)
    marker = np.minimum(erosion(np.where(np.isnan(band), np.inf, band), disk(radius)), ceiling)
    for _ in range(radius):
        marker = np.minimum(dilation(marker, np.ones((3, 3), bool)), ceiling)
    return np.where(np.isnan(band), np.nan, marker)


def profile_of(band: Plane) -> Pixels:
    steps = [(radius, sign) for radius in RADII for sign in (1, -1)]
    return np.stack([band, *POOL.map(lambda step: step[1] * opening(step[1] * band, step[0]), steps)])


def profile(folder: Path, out: Path) -> None:
    scene = read([str(folder / "scene.tif")], [1])
    band = np.where(scene.pixels > 0, scene.pixels, np.float32("nan")).reshape(scene.profile["height"], -1)
    write(str(out / "out.tif"), profile_of(band), scene.profile)
