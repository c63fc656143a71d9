"""Time the part of a job that is a library's or the disk's, alone and on all cores, and print the seconds.

usage: floors.py decode FILE...             every block once, by GDAL, into nothing
       floors.py encode FILE KEY=VALUE...   those pixels into a GeoTIFF in memory, less the time without compression
       floors.py multiply K FILE...         the main job's float64 arithmetic by BLAS and LAPACK, and its reads and writes
       floors.py sync BYTES COUNT FOLDER    writing so many files, until they are on disk
"""
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import rasterio
from rasterio.windows import Window
from threadpoolctl import threadpool_limits

import peer_numpy

CORES = os.process_cpu_count() or 1
POOL = ThreadPoolExecutor(CORES)
PIECE_BYTES = 4 << 20


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def on_all_cores(work: Callable[[int], object]) -> float:
    return timed(lambda: list(POOL.map(work, range(CORES))))


def decode(*paths: str) -> float:
    def share(core: int) -> None:
        for path in paths:
            with rasterio.Env(GDAL_CACHEMAX=peer_numpy.NO_CACHE), rasterio.open(path) as source:
                block_rows = source.block_shapes[0][0]
                row_bytes = source.width * source.count * np.dtype(source.dtypes[0]).itemsize
                rows = block_rows * max(1, PIECE_BYTES // (row_bytes * block_rows))
                tops = range(0, source.height, rows)
                for top in tops[(core + paths.index(path) * len(tops)) % CORES::CORES]:
                    source.read(window=Window(0, top, source.width, rows))

    return on_all_cores(share)


def encode(path: str, *options: str) -> float:
    scene = peer_numpy.read([path])

    def write(*given: str) -> float:
        return timed(lambda: peer_numpy.write("/vsimem/out.tif", scene.pixels, scene.profile, options=given))

    return write(*options) - write("COMPRESS=NONE") if options else 0


def multiply(k: str, *paths: str) -> float:
    """Sums of 16-bit integers are left out, as they need no float64."""
    scene = peer_numpy.read(paths)
    bands, pixels = scene.pixels.shape
    piece = scene.pixels[:, scene.pieces()[0]].astype(np.float64)
    pieces = range(round(pixels / piece.shape[1] / CORES))
    covariance = np.cov(scene.pixels[:, :: max(1, pixels // 20_000)])
    seconds = timed(lambda: peer_numpy.axes(covariance))
    weights = np.ones((int(k), bands))

    def product(left: peer_numpy.Floats, right: peer_numpy.Floats) -> float:
        results = [left @ right for _ in range(CORES)]
        return on_all_cores(lambda core: [np.matmul(left, right, out=results[core]) for _ in pieces])

    with threadpool_limits(1):
        if scene.pixels.itemsize > 2:
            seconds += product(piece, piece.T)
        seconds += product(weights, piece)
    return seconds + move_bytes(paths, 4 * int(k) * pixels)


def move_bytes(paths: tuple[str, ...], output_bytes: int) -> float:
    """Read the files twice, as a job in bounded memory must, and write so many bytes."""
    with tempfile.TemporaryFile() as output:
        def share(core: int) -> None:
            buffer = bytearray(PIECE_BYTES // 16)
            for path in paths * 2:
                with open(path, "rb", buffering=0) as file:
                    for at in range(core * len(buffer), os.path.getsize(path), CORES * len(buffer)):
                        os.preadv(file.fileno(), [buffer], at)
            for at in range(core * len(buffer), output_bytes, CORES * len(buffer)):
                os.pwrite(output.fileno(), buffer, at)

        return on_all_cores(share)


def sync(size: str, count: str, folder: str) -> float:
    """Each file is synced while the next is written, as in a batch."""
    def write_and_sync() -> None:
        waits = []
        for number in range(int(count)):
            file = os.open(Path(folder, str(number)), os.O_CREAT | os.O_WRONLY)
            for _ in range(int(size) // len(piece)):
                os.write(file, piece)
            waits.append(POOL.submit(os.fsync, file))
        for wait in waits:
            wait.result()

    piece = os.urandom(PIECE_BYTES)
    return timed(write_and_sync)


if __name__ == "__main__":
    floors: dict[str, Callable[..., float]] = {"decode": decode, "encode": encode, "multiply": multiply, "sync": sync}
    print(floors[sys.argv[1]](*sys.argv[2:]))
