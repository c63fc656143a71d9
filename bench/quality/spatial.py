"""Check that profiles equal scikit-image's, and score the classifiers on Indian Pines.

usage: spatial.py profile PCRASTER SCENE.tif
       spatial.py accuracy PCRASTER DIR

SCENE.tif has 0 as nodata. DIR holds cube.tif, and train-N.tif and test-N.tif for N from 0 to 2.
Run it with the baseline's Python, and bench/ in PYTHONPATH. It exits 1 where a target is missed.
"""
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from osgeo import gdal

from features.peers.training import profile_of

gdal.UseExceptions()
ROWS = 600  # more than a window has


def run(program: str, *arguments: str | Path) -> None:
    subprocess.run([program, *arguments, "--overwrite", "--quiet"], check=True, stderr=subprocess.DEVNULL)


def profile(program: str, scene: Path, folder: Path) -> bool:
    """Take the first band, in a strip across the scene."""
    source = gdal.Open(str(scene))
    window = 0, source.RasterYSize // 2, source.RasterXSize, ROWS
    band = source.GetRasterBand(1).ReadAsArray(*window).astype(np.float32)
    band[band == 0] = np.nan
    run(program, "profile", "--bands", "1", "--window", ",".join(map(str, window)), scene, folder / "profile.tif")
    same = np.array_equal(gdal.Open(str(folder / "profile.tif")).ReadAsArray(), profile_of(band), equal_nan=True)
    print(f"the profile {'equals' if same else 'DIFFERS from'} scikit-image's")
    return same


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


if __name__ == "__main__":
    check = {"profile": profile, "accuracy": accuracy}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not check(sys.argv[2], Path(sys.argv[3]), Path(scratch)))
