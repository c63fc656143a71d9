"""Robust and kernel components, the matched filter, and change."""
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from peer_numpy import POOL, Floats, Pixels, Scene, affine, axes, mapped, moments, scores, write

from .files import COMPONENTS, drawn, load, save_classes

SAMPLE = 50_000


def robust(folder: Path, out: Path) -> None:
    """The minimum covariance determinant, of only 2,000 pixels because it is slow."""
    from sklearn.covariance import MinCovDet

    scene = load(folder / "deflate.tif")
    fitted = MinCovDet(random_state=0).fit(drawn(scene, 2000).T)
    write(str(out / "out.tif"), scores(scene, fitted.location_, axes(fitted.covariance_)[1][:COMPONENTS]), scene.profile)


def kernel(folder: Path, out: Path, landmarks: int = 136) -> None:
    """Nystroem's features and their PCA, with about as many landmarks as pcraster takes for this scene."""
    import sklearn
    from sklearn.decomposition import PCA
    from sklearn.kernel_approximation import Nystroem
    from sklearn.pipeline import make_pipeline

    scene = load(folder / "scene.tif")
    sample = drawn(scene, 20_000).T.astype(np.float32)
    centre, gamma = sample.mean(axis=0), 1 / np.median(((sample[1:] - sample[:-1]) ** 2).sum(axis=1))
    features = Nystroem(gamma=float(gamma), n_components=landmarks, random_state=0)
    model = make_pipeline(features, PCA(COMPONENTS)).fit(sample - centre)

    def transform(block: NDArray[np.float32]) -> Pixels:
        with sklearn.config_context(assume_finite=True):
            return np.concatenate([model.transform(part) for part in np.array_split(block.T - centre, 3)]).T

    write(str(out / "out.tif"), mapped(scene, transform, COMPONENTS), scene.profile)


def matched_filter(folder: Path, out: Path) -> None:
    scene = load(folder / "cube.bil")
    fitted = moments(scene)
    towards = np.loadtxt(folder / "target.csv") - fitted.mean
    weights = np.linalg.solve(fitted.covariance, towards)
    write(str(out / "out.tif"), scores(scene, fitted.mean, weights[None] / (weights @ towards)), scene.profile)


def fit_change(sample: Floats) -> tuple[Floats, Floats, float]:
    """Return IR-MAD's map to the variates, its centre, and the threshold of their squared length."""
    from scipy.special import chdtrc, chdtri

    n, weights, before = len(sample) // 2, np.ones(sample.shape[1]), 0.0
    for _ in range(50):
        mean = sample @ weights / weights.sum()
        centred = sample - mean[:, None]
        covariance = (centred * weights) @ centred.T / weights.sum() + np.eye(2 * n) / 12
        a, b = (np.linalg.inv(np.linalg.cholesky(part)) for part in (covariance[:n, :n], covariance[n:, n:]))
        left, correlations, right = np.linalg.svd(a @ covariance[:n, n:] @ b.T)
        variates = np.hstack([left.T @ a, -right @ b]) / np.sqrt(2 * (1 - correlations))[:, None]
        squares = ((variates @ centred) ** 2).sum(axis=0)
        if np.abs(correlations - before).max() <= 1e-3:
            break
        weights, before = chdtrc(n, squares), correlations
    return variates, mean, np.median(squares) * chdtri(n, 0.001) / chdtri(n, 0.5)


def change(folder: Path, out: Path) -> None:
    earlier, later = load(folder / "scene.tif"), load(folder / "later.tif")
    places = np.random.default_rng(0).integers(earlier.pixels.shape[1], size=2 * SAMPLE)
    both = Scene(np.concatenate([earlier.pixels[:, places], later.pixels[:, places]]), earlier.profile)
    sample = both.pixels.compress(both.valid(both.pixels), axis=1)[:, :SAMPLE]
    weights, centre, threshold = fit_change(sample.astype(np.float64))
    to_variates, labels = affine(weights, -weights @ centre), np.empty(earlier.pixels.shape[1], np.uint8)

    def label(piece: slice) -> None:
        block = np.concatenate([earlier.pixels[:, piece], later.pixels[:, piece]])
        variates = to_variates(block.astype(np.float32))
        labels[piece] = (1 + (np.einsum("ij,ij->j", variates, variates) > threshold)) * earlier.valid(block)

    list(POOL.map(label, earlier.pieces()))
    save_classes(out, labels, earlier.profile)
