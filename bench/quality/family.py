"""Check MNF, anomalies and gap filling on real rasters.

usage: family.py PCRASTER DATA_DIR

Needs Debian's python3-spectral and python3-gdal. It exits 1 where a target is missed.
"""
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import spectral
from numpy.typing import NDArray
from osgeo import gdal, gdal_array

gdal.UseExceptions()
COMPONENTS = 10
# The default MNF must bring noise of deviation 10 to 80 by band down to this RMS error in both cubes.
DENOISED_TARGET, CUBES = 35, ("aviris-jasper-ridge/jasper.bip", "derived/enmap_potsdam.bil")
# folder: how far the RMS error of filled values must be below that of band means
SERIES = {"modis-ndvi-stack": 0.50, "s2-lai-timeseries": 0.65}

Cube = NDArray[np.float64]  # bands, rows, columns
Finding = tuple[str, bool]


def read(path: Path) -> Cube:
    return gdal.Open(str(path)).ReadAsArray().astype(np.float64)


def rms(errors: NDArray[np.float64]) -> float:
    return float(np.sqrt(np.mean(errors**2)))


class Runner:
    def __init__(self, program: str, folder: Path) -> None:
        self.program, self.folder = program, folder

    def run(self, *arguments: str | Path, out: str = "out.tif") -> Path:
        subprocess.run([self.program, *arguments, self.folder / out, "--quiet", "--overwrite"], check=True)
        return self.folder / out

    def round_trip(self, *arguments: str | Path) -> Cube:
        return read(self.run("inverse", self.run(*arguments), out="back.tif"))

    def statistics(self) -> dict:
        return json.loads((self.folder / "out.stats.json").read_text())


def against_spectral(ours: Runner, jasper: Path) -> Iterator[Finding]:
    pixels = np.ascontiguousarray(read(jasper).transpose(1, 2, 0))
    ours.run("--method", "mnf", "--noise", "shift", "--components", "1", jasper)
    theirs = spectral.mnf(spectral.calc_stats(pixels), spectral.noise_from_diffs(pixels)).napc.eigenvalues
    off = np.abs(ours.statistics()["eigenvalues"] / theirs - 1).max()
    yield f"MNF eigenvalues are within {off:.1e} of Spectral Python's", off <= 1e-8
    off = np.abs(read(ours.run("anomaly", jasper)) / spectral.rx(pixels) - 1).max()
    yield f"RX scores are within {off:.1e}", off <= 1e-5
    target = ours.folder / "target.csv"
    np.savetxt(target, pixels[20, 70])
    off = np.abs(read(ours.run("anomaly", "--target", target, jasper)) - spectral.matched_filter(pixels, pixels[20, 70])).max()
    yield f"matched filter scores are within {off:.1e}", off <= 1e-5


def add_noise(clean: Cube, deviations: Cube, rng: np.random.Generator, noisy: Path) -> Path:
    gdal_array.SaveArray((clean + deviations * rng.standard_normal(clean.shape)).astype(np.float32), str(noisy))
    return noisy


def denoised_error(ours: Runner, noisy: Path, clean: Cube, *flags: str) -> float:
    return rms(ours.round_trip(*flags, "--components", str(COMPONENTS), noisy) - clean)


def uneven_denoising(ours: Runner, jasper: Path) -> Iterator[Finding]:
    clean, rng = read(jasper), np.random.default_rng(1)
    deviations = 10 ** rng.uniform(1, 3, (len(clean), 1, 1))
    noisy = add_noise(clean, deviations, rng, ours.folder / "noisy.tif")
    pca = denoised_error(ours, noisy, clean)
    for estimate in ("shift", "auto"):
        mnf = denoised_error(ours, noisy, clean, "--method", "mnf", "--noise", estimate)
        yield f"noise of {rms(deviations):.0f} falls to {mnf:.1f} by MNF with --noise {estimate} and {pca:.1f} by PCA", mnf < pca


def default_denoising(ours: Runner, cube: Path) -> Finding:
    clean, rng = read(cube), np.random.default_rng(1)
    clean = clean[clean.std(axis=(1, 2)) > 0]  # without the bands that hold only nodata
    deviations = rng.uniform(10, 80, (len(clean), 1, 1))
    left = denoised_error(ours, add_noise(clean, deviations, rng, ours.folder / "noisy.tif"), clean, "--method", "mnf")
    return f"{cube.name}: noise of {rms(deviations):.0f} falls to {left:.1f} by MNF (target {DENOISED_TARGET})", left <= DENOISED_TARGET


def hide(source: Path, copy: Path) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Copy a raster with a fifth of its values made nodata. Return those, and the ones that are left."""
    dataset = gdal.GetDriverByName("GTiff").CreateCopy(str(copy), gdal.Open(str(source)))
    values, nodata = dataset.ReadAsArray(), dataset.GetRasterBand(1).GetNoDataValue()
    hidden = (values != nodata) & (np.random.default_rng(1).random(values.shape) < 0.2)
    values[hidden] = nodata
    dataset.WriteArray(values)
    return hidden, values != nodata


def filling(ours: Runner, source: Path, target: float) -> Finding:
    truth, gappy = read(source), ours.folder / "gappy.tif"
    hidden, left = hide(source, gappy)
    means = (truth * left).sum(axis=(1, 2), keepdims=True) / np.maximum(1, left.sum(axis=(1, 2), keepdims=True))
    filled = ours.round_trip("--gaps", "fill", gappy)
    gain, rank = 1 - rms((filled - truth)[hidden]) / rms((means - truth)[hidden]), ours.statistics()["gaps"]["rank"]
    return f"{source.parent.name}: at rank {rank}, the error is {gain:.1%} below band means' (target {target:.0%})", gain >= target


def quality(ours: Runner, data: Path) -> Iterator[Finding]:
    jasper = data / "aviris-jasper-ridge" / "jasper.bip"
    yield from against_spectral(ours, jasper)
    yield from uneven_denoising(ours, jasper)
    for cube in CUBES:
        yield default_denoising(ours, data / cube)
    for folder, target in SERIES.items():
        yield filling(ours, next((data / folder).glob("*.tif")), target)


def run_checks(checks: Callable[[Runner, Path], Iterator[Finding]]) -> None:
    """Print the findings for the program and the folder that the command line names, and exit."""
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for text, met in checks(Runner(sys.argv[1], Path(scratch)), Path(sys.argv[2])):
            print("ok    " if met else "MISSED", text, flush=True)
            missed = missed or not met
    sys.exit(missed)


if __name__ == "__main__":
    run_checks(quality)
