"""MNF and the RX score by Spectral Python, as its manual shows them."""
import os
from pathlib import Path

import numpy as np
import spectral
from numpy.typing import NDArray
from spectral.io import envi
from threadpoolctl import threadpool_limits


def load(folder: Path) -> NDArray[np.float32]:
    return np.asarray(envi.open(str(folder / "cube.hdr"), str(folder / "cube.bil")).load())


def mnf(folder: Path, out: Path) -> None:
    with threadpool_limits(os.process_cpu_count()):
        pixels = load(folder)
        result = spectral.mnf(spectral.calc_stats(pixels), spectral.noise_from_diffs(pixels))
        envi.save_image(str(out / "out.hdr"), result.reduce(pixels, num=10), dtype=np.float32)


def rx(folder: Path, out: Path) -> None:
    with threadpool_limits(os.process_cpu_count()):
        envi.save_image(str(out / "out.hdr"), spectral.rx(load(folder)), dtype=np.float32)
