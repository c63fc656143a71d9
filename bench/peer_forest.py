"""The baseline for the forest: scikit-learn's, of 100 trees, on all cores.

usage: peer_forest.py IN.tif TRAINING.tif ROWS LABELS.npy

It labels so many rows in the middle of the scene, and prints the seconds that all valid pixels would take at that rate.
Reading, training and writing are not counted.
"""
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import rasterio
from sklearn.ensemble import RandomForestClassifier

# A thread for each block of pixels is faster than n_jobs, which gives threads the trees.
BLOCK = 8192


def main(source: str, training: str, rows: int, target: str) -> None:
    with rasterio.open(source) as scene, rasterio.open(training) as reference:
        bands, classes = scene.read(), reference.read(1)
    forest = RandomForestClassifier(100, n_jobs=-1, random_state=0).fit(bands[:, classes > 0].T, classes[classes > 0])
    forest.n_jobs = 1
    crop = bands[:, len(classes) // 2 :][:, :rows]
    pixels = np.ascontiguousarray(crop[:, crop[0] > 0].T, np.float32)
    start = time.perf_counter()
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        labels = np.concatenate(list(pool.map(forest.predict, np.split(pixels, range(BLOCK, len(pixels), BLOCK)))))
    print((time.perf_counter() - start) * np.count_nonzero(bands[0]) / len(pixels))
    np.save(target, labels)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4])
