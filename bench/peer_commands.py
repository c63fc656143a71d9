"""Baselines for the commands, in the manner of peer_numpy.py.

usage: peer_commands.py JOB FOLDER OUT_DIR [REPEATS]

FOLDER holds the files that commands.py makes. With REPEATS, it prints the seconds of the best call, imports aside.
"""
import json
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio.windows import Window
from threadpoolctl import threadpool_limits

from peer_numpy import POOL, Floats, Moments, Pixels, Scene, affine, axes, mapped, moments, read, rotate, scores, write

COMPONENTS, CLASSES = 3, 12


def scene_of(path: Path) -> Scene:
    return read([str(path)])


def load(path: Path) -> tuple[Moments, Floats, Floats]:
    """Return the moments, eigenvalues and eigenvectors."""
    saved = json.loads(path.read_text())
    mean, covariance, values, vectors = (np.array(saved[key]) for key in ("mean", "covariance", "eigenvalues", "eigenvectors"))
    return Moments(saved["count"], mean, covariance), values, vectors


def as_json(fitted: Moments) -> dict[str, object]:
    return dict(count=fitted.pixels, mean=fitted.mean.tolist(), covariance=fitted.covariance.tolist())


def save(path: Path, fitted: Moments) -> None:
    values, vectors = axes(fitted.covariance)
    path.write_text(json.dumps(dict(as_json(fitted), eigenvalues=values.tolist(), eigenvectors=vectors.tolist())))


def pooled(parts: list[Moments]) -> Moments:
    count = sum(part.pixels for part in parts)
    mean = sum(part.pixels * part.mean for part in parts) / count
    scatter = sum((part.pixels - 1) * part.covariance + part.pixels * np.outer(part.mean - mean, part.mean - mean) for part in parts)
    return Moments(count, mean, scatter / (count - 1))


def classes_of(folder: Path) -> list[Moments]:
    saved = json.loads((folder / "classes.signatures.json").read_text())["classes"]
    return [Moments(c["count"], np.array(c["mean"]), np.array(c["covariance"])) for c in saved]


def save_classes(path: Path, classes: list[Moments]) -> None:
    path.write_text(json.dumps(dict(classes=[dict(as_json(c), id=i + 1) for i, c in enumerate(classes)])))


def whitening(fitted: Moments) -> Callable[[NDArray[np.float32]], Pixels]:
    weights = np.linalg.inv(np.linalg.cholesky(fitted.covariance))
    return affine(weights, -weights @ fitted.mean)


def squared_lengths(vectors: Pixels) -> Pixels:
    return np.einsum("ij,ij->j", vectors, vectors)


def info(folder: Path, out: Path) -> None:
    with rasterio.open(folder / "scene.tif") as source:
        middle = source.read(window=Window(source.width // 2 - 128, source.height // 2 - 128, 256, 256))  # only pixels show an empty band
        (out / "info.txt").write_text(str((source.profile, source.descriptions, source.scales, source.mask_flag_enums, middle.any(axis=(1, 2)))))


def apply(folder: Path, out: Path) -> None:
    (fitted, _, vectors), scene = load(folder / "components.stats.json"), scene_of(folder / "scene.tif")
    write(str(out / "out.tif"), scores(scene, fitted.mean, vectors[:COMPONENTS]), scene.profile)


def inverse(folder: Path, out: Path) -> None:
    (fitted, _, vectors), scene = load(folder / "components.stats.json"), scene_of(folder / "components.tif")
    back = affine(vectors[:COMPONENTS].T, fitted.mean + 0.5)
    with np.errstate(invalid="ignore"):
        write(str(out / "out.tif"), mapped(scene, lambda block: back(block).clip(1, 65535), len(fitted.mean), np.uint16, 0), scene.profile, 0)


def report(folder: Path, out: Path) -> None:
    fitted, values, vectors = load(folder / "part-0.json")
    deviations = np.sqrt(np.diag(fitted.covariance))
    with open(out / "out.txt", "w") as text:
        for table in (values, fitted.covariance, fitted.covariance / np.outer(deviations, deviations), vectors):
            np.savetxt(text, table, "%12.5g")


def cluster(folder: Path, out: Path) -> None:
    import peer_sklearn  # only this job pays for the import

    peer_sklearn.cluster(CLASSES, str(folder / "components.tif"), str(out / "out.tif"))


def classify(folder: Path, out: Path) -> None:
    scene, classes = scene_of(folder / "components.tif"), classes_of(folder)
    rules = [(whitening(c), np.float32(np.linalg.slogdet(c.covariance)[1])) for c in classes]

    def most_likely(block: NDArray[np.float32]) -> Pixels:
        return np.stack([squared_lengths(whiten(block)) + penalty for whiten, penalty in rules]).argmin(axis=0) + 1

    write(str(out / "out.tif"), mapped(scene, most_likely, 1, np.uint8, 0), scene.profile, 0)


def signatures_create(folder: Path, out: Path) -> None:
    scene, labels = scene_of(folder / "components.tif"), scene_of(folder / "classes.tif").pixels[0]

    def measure(label: int) -> Moments:
        members = scene.pixels.compress(labels == label, axis=1)
        return Moments(members.shape[1], members.mean(axis=1, dtype=np.float64), np.cov(members))

    save_classes(out / "out.json", list(POOL.map(measure, range(1, labels.max() + 1))))


def signatures_edit(folder: Path, out: Path) -> None:
    classes = classes_of(folder)
    save_classes(out / "out.json", [pooled(classes[:2]), *classes[2:]])


def signatures_show(folder: Path, out: Path) -> None:
    def bhattacharyya(a: Moments, b: Moments) -> float:
        between, apart = (a.covariance + b.covariance) / 2, a.mean - b.mean
        logs = [np.linalg.slogdet(matrix)[1] for matrix in (between, a.covariance, b.covariance)]
        return apart @ np.linalg.solve(between, apart) / 8 + (logs[0] - (logs[1] + logs[2]) / 2) / 2

    classes = classes_of(folder)
    (out / "out.txt").write_text(str([[2 - 2 * np.exp(-bhattacharyya(a, b)) for b in classes[:i]] for i, a in enumerate(classes)]))


def stretch(folder: Path, out: Path) -> None:
    scene = read([str(folder / "scene.tif")], [1, 2, 3])
    fitted = moments(scene)
    values, vectors = axes(fitted.covariance)
    weights, sample = vectors.T @ (vectors / np.sqrt(values)[:, None]), scene.pixels[:, ::101]
    low, high = np.percentile(weights @ sample.compress(scene.valid(sample), axis=1), [2, 98], axis=1)
    display = affine(weights * (254 / (high - low))[:, None], 1.5 - low * 254 / (high - low))
    write(str(out / "out.tif"), mapped(scene, lambda block: display(block).clip(1, 255), 3, np.uint8, 0), scene.profile, 0)


def anomaly(folder: Path, out: Path) -> None:
    scene = scene_of(folder / "scene.tif")
    whiten = whitening(moments(scene))
    write(str(out / "out.tif"), mapped(scene, lambda block: squared_lengths(whiten(block)), 1), scene.profile)


def batch(folder: Path, out: Path) -> None:
    for path in sorted(folder.glob("copy-*.tif")):
        rotate(COMPONENTS, str(out / path.name), scene_of(path))


JOBS: dict[str, Callable[[Path, Path], None]] = {
    "rotate": lambda folder, out: rotate(COMPONENTS, str(out / "out.tif"), scene_of(folder / "scene.tif")),
    "fit": lambda folder, out: save(out / "out.json", moments(scene_of(folder / "scene.tif"))),
    "merge": lambda folder, out: save(out / "out.json", pooled([load(path)[0] for path in folder.glob("part-*.json")])),
    **{job.__name__.replace("_", "-"): job for job in (
        info, apply, inverse, report, cluster, classify, signatures_create, signatures_edit, signatures_show, stretch, anomaly, batch)},
}

if __name__ == "__main__":
    chosen, inputs, outputs, repeats = JOBS[sys.argv[1]], Path(sys.argv[2]), Path(sys.argv[3]), int((sys.argv[4:] or [1])[0])
    with threadpool_limits(1):
        print(min(timeit.repeat(lambda: chosen(inputs, outputs), lambda: [path.unlink() for path in outputs.iterdir()], repeat=repeats, number=1)))
