"""What the peers share."""
from pathlib import Path

import numpy as np
from rasterio.profiles import Profile

from peer_numpy import Pixels, Scene, read, write

COMPONENTS = 3


def load(path: Path) -> Scene:
    return read([str(path)])


def save_classes(out: Path, classes: Pixels, like: Profile) -> None:
    write(str(out / "out.tif"), classes.reshape(1, -1), like, 0, options=["compress=deflate", "zlevel=1"])


def drawn(scene: Scene, count: int) -> Pixels:
    """Return so many valid pixels, at random."""
    pixels = scene.pixels[:, np.random.default_rng(0).integers(scene.pixels.shape[1], size=2 * count)]
    return pixels.compress(scene.valid(pixels), axis=1)[:, :count]
