"""Compare the forest with scikit-learn's and profiles with scikit-image's, and score them on Indian Pines.

usage: spatial.py forest PCRASTER SCENE.tif PEER_PYTHON
       spatial.py profile PCRASTER SCENE.tif
       spatial.py accuracy PCRASTER DIR

SCENE.tif has 0 as nodata. DIR holds cube.tif, and train-N.tif and test-N.tif for N from 0 to 2.
Needs Debian's python3-skimage and python3-gdal. It exits 1 where a target is missed.
"""
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from osgeo import gdal
from skimage.morphology import dilation, disk, erosion, square

from timing import ENVIRONMENT, MAX_MIB, RUNS, Cost, best_of, measure

gdal.UseExceptions()
PEER = Path(__file__).with_name("peer_forest.py")
SPEED_TARGET, PEER_ROWS, RADII = 5.0, 128, (2, 4, 6, 8)
# Training pixels, and the share of their labels that is drawn by lot. Wrong labels make the trees large.
REFERENCES = ((6000, 0.0), (6000, 0.1), (48000, 0.1))

Plane = NDArray[np.float32]


def run(program: str, *arguments: str | Path) -> None:
    subprocess.run([program, *arguments, "--overwrite", "--quiet"], check=True, stderr=subprocess.DEVNULL)


def meets(name: str, ours: Cost, peer_seconds: float) -> bool:
    ratio = peer_seconds / ours.seconds
    print(f"{name}: {ours.seconds:.3g} s and {ours.mib:.0f} MiB against {peer_seconds:.3g} s = {ratio:.1f}x"
          f" (target {SPEED_TARGET}x in {MAX_MIB} MiB)", flush=True)
    return ratio >= SPEED_TARGET and ours.mib <= MAX_MIB


def write_reference(clusters: Path, target: Path, count: int, noise: float) -> None:
    """Write random pixels of a class map, row by row, since a child process starts with this one's peak memory."""
    rng, source = np.random.default_rng(0), gdal.Open(str(clusters))
    share = count / (source.RasterXSize * source.RasterYSize)
    out = gdal.GetDriverByName("GTiff").CreateCopy(str(target), source)
    for y in range(source.RasterYSize):
        row = source.ReadAsArray(0, y, source.RasterXSize, 1)
        drawn = np.where(rng.random(row.shape) < noise, rng.integers(1, 13, row.shape), row)
        out.GetRasterBand(1).WriteArray(drawn * (row > 0) * (rng.random(row.shape) < share), 0, y)


def forest(program: str, scene: Path, python: str, folder: Path, count: int, noise: float) -> bool:
    clusters, reference, model = folder / "clusters.tif", folder / "reference.tif", folder / "forest.json"
    run(program, "cluster", "--classes", "12", scene, clusters)
    write_reference(clusters, reference, count, noise)
    run(program, "signatures", "create", "--model", "forest", "--training", reference, scene, model)
    ours = best_of([measure(lambda out: [program, "classify", "--signatures", model, scene, out]) for _ in range(RUNS)])
    peer = [python, PEER, scene, reference, str(PEER_ROWS), folder / "labels.npy"]
    seconds = float(subprocess.check_output(peer, env=ENVIRONMENT))

    size = gdal.Open(str(scene))
    window = 0, size.RasterYSize // 2, size.RasterXSize, PEER_ROWS
    run(program, "classify", "--signatures", model, "--window", ",".join(map(str, window)), scene, folder / "crop.tif")
    own, truth = gdal.Open(str(folder / "crop.tif")).ReadAsArray(), gdal.Open(str(clusters)).ReadAsArray(*window)
    right = [np.mean(labels == truth[truth > 0]) for labels in (own[truth > 0], np.load(folder / "labels.npy"))]
    name = f"forest of {count} pixels, {noise:.0%} by lot ({right[0]:.1%} right, and scikit-learn {right[1]:.1%})"
    return meets(name, ours, seconds)


def opening(band: Plane, radius: int) -> Plane:
    """Open by reconstruction, stopped after as many steps as the radius. NaN has no say, and stops the steps."""
    ceiling = np.where(np.isnan(band), -np.inf, band)
    marker = np.minimum(erosion(np.where(np.isnan(band), np.inf, band), disk(radius)), ceiling)
    for _ in range(radius):
        marker = np.minimum(dilation(marker, square(3)), ceiling)
    return np.where(np.isnan(band), np.nan, marker)


def profile(program: str, scene: Path, folder: Path) -> bool:
    """Take the first band. The peer gets a strip across the scene, in memory, and is credited with using every core."""
    ours = best_of([measure(lambda out: [program, "profile", "--bands", "1", scene, out]) for _ in range(RUNS)])
    source, margin = gdal.Open(str(scene)), 2 * max(RADII)
    top, rows = source.RasterYSize // 2 - PEER_ROWS, 2 * PEER_ROWS
    band = source.GetRasterBand(1).ReadAsArray(0, top, source.RasterXSize, rows).astype(np.float32)
    band[band == 0] = np.nan
    start = time.perf_counter()
    planes = [band] + [sign * opening(sign * band, radius) for radius in RADII for sign in (1, -1)]
    seconds = (time.perf_counter() - start) * source.RasterYSize / rows / len(os.sched_getaffinity(0))

    run(program, "profile", "--bands", "1", scene, folder / "profile.tif")
    own = gdal.Open(str(folder / "profile.tif")).ReadAsArray(0, top + margin, source.RasterXSize, rows - 2 * margin)
    same = np.array_equal(own, np.stack(planes)[:, margin:-margin], equal_nan=True)
    return meets(f"profile ({'equal to' if same else 'DIFFERENT from'} scikit-image's)", ours, seconds) and same


def accuracy(program: str, data: Path, folder: Path) -> bool:
    def score(features: str, model: str, labelling: list[str], target: float) -> bool:
        shares = []
        for split in range(3):
            training = ["--model", model, "--training", str(data / f"train-{split}.tif")]
            run(program, "signatures", "create", *training, folder / features, folder / "model.json")
            run(program, "classify", "--signatures", folder / "model.json", *labelling, folder / features, folder / "map.tif")
            labels, truth = (gdal.Open(str(p)).ReadAsArray() for p in (folder / "map.tif", data / f"test-{split}.tif"))
            shares.append(np.mean(labels[truth > 0] == truth[truth > 0]))
        print(features, model, *labelling, f"{np.mean(shares):.1%}", f"(target {target:.0%})" if target else "")
        return bool(np.mean(shares) >= target)

    for count in (10, 15):
        mnf = ["--method", "mnf", "--noise", "shift", "--components", str(count)]
        run(program, *mnf, data / "cube.tif", folder / f"mnf{count}.tif")
    run(program, "profile", folder / "mnf10.tif", folder / "profiles.tif")
    for method in ("pca", "kernel"):
        run(program, "--method", method, "--components", "12", data / "cube.tif", folder / f"{method}12.tif")
        run(program, "profile", folder / f"{method}12.tif", folder / f"{method}-profiles.tif")
    return all([
        *(score(f"{method}-profiles.tif", model, [], 0) for method in ("pca", "kernel") for model in ("svm", "forest")),
        score("mnf15.tif", "gaussian", [], 0),
        score("mnf15.tif", "gaussian", ["--rule", "echo"], 0.84),
        score("mnf10.tif", "svm", [], 0),
        score("mnf10.tif", "forest", [], 0),
        score("profiles.tif", "svm", [], 0.94),
        score("profiles.tif", "forest", [], 0.95),
    ])


def main(task: str, program: str, source: Path, folder: Path) -> bool:
    gdal.SetCacheMax(16 << 20)
    if task == "forest":
        return all([forest(program, source, sys.argv[4], folder, *reference) for reference in REFERENCES])
    return {"profile": profile, "accuracy": accuracy}[task](program, source, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), Path(scratch)))
