"""The baseline for clustering: k-means on 1% of the valid pixels, then the nearest mean for all.

usage: peer_sklearn.py CLASSES IN.tif OUT.tif
"""
import os
import sys

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from peer_numpy import read, write


def cluster(classes: int, source: str, target: str) -> None:
    scene = read([source])
    valid = ~np.isnan(scene.pixels[0])
    pixels = np.stack([band[valid] for band in scene.pixels], axis=1)
    labels = np.zeros((1, len(valid)), np.uint8)
    with threadpool_limits(os.process_cpu_count(), "openmp"):
        labels[0, valid] = KMeans(classes, n_init=1, random_state=0).fit(pixels[::100]).predict(pixels) + 1
    write(target, labels, scene.profile, 0)


if __name__ == "__main__":
    cluster(int(sys.argv[1]), sys.argv[2], sys.argv[3])
