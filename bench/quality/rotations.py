"""Check robust and kernel components and EOFs on real rasters.

usage: rotations.py PCRASTER DATA_DIR

Needs Debian's python3-gdal, python3-spectral and python3-sklearn. It exits 1 where a target is missed.
"""
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from osgeo import gdal_array
from scipy import ndimage
from sklearn.decomposition import KernelPCA

from family import Cube, Finding, Runner, read, run_checks

MOST_DEGREES, LEAST_CORRELATION = 2.0, 0.99
# As the eofs package gives them, with weights of the root of the cosine of the latitude.
SST_SHARES = (48.99, 12.92, 7.13, 6.39)


def saved(ours: Runner, cube: Cube) -> Path:
    gdal_array.SaveArray(cube.astype(np.float32), str(ours.folder / "in.tif"))
    return ours.folder / "in.tif"


def first_axis(ours: Runner, cube: Cube, *flags: str) -> NDArray[np.float64]:
    ours.run(*flags, "--components", "1", saved(ours, cube))
    return np.array(ours.statistics()["eigenvectors"][0])


def clouded(cube: Cube, share: float, seed: int) -> Cube:
    """Cover a share of the pixels with bright patches that thin out towards their edges."""
    rng, most = np.random.default_rng(seed), cube.max()
    field = ndimage.gaussian_filter(rng.standard_normal(cube.shape[1:]), 4)
    opacity = np.clip((field - np.quantile(field, 1 - share)) / (0.3 * field.std()), 0, 1)
    cloud = (230 + rng.normal(0, 8, cube.shape[1:]) + rng.normal(0, 3, cube.shape)) * most / 255
    return np.clip(cube + opacity * (cloud - cube), 0, most).round()


def robust(ours: Runner, scene: Path) -> Finding:
    clean = read(scene)
    skies = [clouded(clean, 0.1, seed) for seed in range(1, 6)]
    plain, turned = (
        max(np.degrees(np.arccos(abs(first_axis(ours, clean, *flags) @ first_axis(ours, sky, *flags)))) for sky in skies)
        for flags in ((), ("--robust",)))
    text = f"{scene.parent.name}: in the worst of {len(skies)} skies, clouds on a tenth turn PC1"
    return f"{text} by {plain:.1f} degrees, and by {turned:.2f} with --robust", turned <= MOST_DEGREES


def kernel(ours: Runner, source: Path, count: int = 12) -> Finding:
    cube = read(source)
    pixels = np.random.default_rng(1).permutation(cube.reshape(len(cube), -1).T)[:2000]
    scores = read(ours.run("--method", "kernel", "--components", str(count), saved(ours, pixels.T.reshape(-1, 40, 50))))
    fitted = ours.statistics()["kernel"]
    exact = KernelPCA(count, kernel="rbf", gamma=fitted["gamma"]).fit_transform(pixels)
    least = min(abs(np.corrcoef(own.ravel(), theirs)[0, 1]) for own, theirs in zip(scores, exact.T))
    text = f"{source.parent.name}: {count} kernel components by {len(fitted['landmarks'])} landmarks"
    return f"{text} correlate at {least:.5f} or more with exact ones", least >= LEAST_CORRELATION


def eofs(ours: Runner, sst: Path) -> Finding:
    ours.run("--method", "eof", "--components", "4", sst)
    eigenvalues = np.array(ours.statistics()["eigenvalues"])
    shares = 100 * eigenvalues[:4] / eigenvalues.sum()
    return f"the EOFs of the Pacific have shares of {shares.round(3)}", np.abs(shares - SST_SHARES).max() <= 0.01


def quality(ours: Runner, data: Path) -> Iterator[Finding]:
    olinda = data / "landsat7-olinda" / "L7_ETMs.tif"
    yield robust(ours, olinda)
    yield robust(ours, data / "aviris-jasper-ridge" / "jasper.bip")
    yield kernel(ours, olinda)
    yield kernel(ours, data / "aviris-indian-pines" / "cube.tif")
    yield eofs(ours, data / "sst-pacific" / "sst_ndjfm_anom.nc")


if __name__ == "__main__":
    run_checks(quality)
