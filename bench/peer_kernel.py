"""Kernel components by scikit-learn's Nystroem and PCA, in float32 and in blocks that suit the cache, on all cores.

usage: peer_kernel.py STATS.json COMPONENTS OUT IN
The statistics give only the gamma and the number of landmarks. Every pixel of IN must be valid.
"""
import json
import sys
from pathlib import Path

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from peer_numpy import POOL, read, write

SAMPLE, BLOCK = 20_000, 8192


def main(statistics: str, count: str, out: str, source: str) -> None:
    kernel = json.loads(Path(statistics).read_text())["kernel"]
    scene = read([source])
    pixels = scene.pixels.T
    sample = pixels[np.random.default_rng(0).integers(len(pixels), size=SAMPLE)].astype(np.float32)
    centre = sample.mean(axis=0)
    features = Nystroem(gamma=kernel["gamma"], n_components=len(kernel["landmarks"]), random_state=0)
    model = make_pipeline(features, PCA(int(count))).fit(sample - centre)

    def scores(first: int) -> NDArray[np.float32]:
        with sklearn.config_context(assume_finite=True):
            return model.transform(pixels[first:first + BLOCK].astype(np.float32) - centre).astype(np.float32).T

    with threadpool_limits(1):
        planes = np.concatenate(list(POOL.map(scores, range(0, len(pixels), BLOCK))), axis=1)
    write(out, planes, scene.profile, np.nan)


if __name__ == "__main__":
    main(*sys.argv[1:])
