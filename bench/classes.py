"""Compare ISO clustering with GRASS and scikit-learn, in quality and in speed.

usage: classes.py quality PCRASTER CLASSES IN [IN...]
       classes.py speed PCRASTER COMPONENTS.tif PEER_PYTHON

Needs Debian's grass-core, python3-sklearn and python3-gdal. It exits 1 where a target is missed.
"""
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from osgeo import gdal
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin_min

from timing import measure, race

gdal.UseExceptions()
PEER = Path(__file__).with_name("peer_sklearn.py")
SPEED_CLASSES, SPEED_TARGET = 12, 5.0
MOST_ABOVE_KMEANS, LEAST_AGREEMENT = 1.01, 0.999


def grass_script(raster: Path, folder: Path, classes: int) -> list[str]:
    """Return the command that clusters a raster and labels it, linking both files rather than importing them."""
    bands = ",".join(f"in.{n + 1}" for n in range(gdal.Open(str(raster)).RasterCount))
    group = "group=all subgroup=all"
    steps = [
        f"r.external -o input={shlex.quote(str(raster))} output=in",
        "g.region raster=in.1",
        f"i.group {group} input={bands}",
        f"i.cluster {group} signaturefile=iso classes={classes}",
        f"r.external.out directory={shlex.quote(str(folder))} format=GTiff",
        f"i.maxlik {group} signaturefile=iso output=grass.tif",
        f'eval $(g.gisenv) && cp "$GISDBASE/$LOCATION_NAME/$MAPSET/signatures/sig/iso/sig" {shlex.quote(str(folder))}',
    ]
    return ["grass", "--tmp-location", str(raster), "--exec", "sh", "-c", " && ".join(steps)]


def grass_signatures(path: Path, bands: int) -> list[dict[str, object]]:
    """Read GRASS 8's file: after a header, each class has a # line, a count, the means and a lower triangle."""
    classes: list[dict[str, object]] = []
    for block in path.read_text().split("\n#")[2:]:
        count, *values = map(float, block.split("\n", 1)[1].split())
        covariance = np.zeros((bands, bands))
        covariance[np.tril_indices(bands)] = values[bands:]
        covariance += np.tril(covariance, -1).T
        classes.append(dict(id=len(classes) + 1, count=int(count), mean=values[:bands], covariance=covariance.tolist()))
    return classes


def scatter(pixels: NDArray[np.float64], classes: list[dict[str, object]]) -> float:
    return float((pairwise_distances_argmin_min(pixels, np.array([c["mean"] for c in classes]))[1] ** 2).sum())


def quality(program: str, classes: int, inputs: list[str], folder: Path) -> bool:
    def ours(*arguments: str | Path) -> None:
        subprocess.run([program, "--quiet", *arguments], check=True)

    components = folder / "pc.tif"
    ours("--components", "3", "--classes", str(classes), *inputs, components)
    pixels = gdal.Open(str(components)).ReadAsArray().reshape(3, -1).T.astype(np.float64)
    valid = np.isfinite(pixels).all(axis=1)
    pixels = pixels[valid]
    subprocess.run(grass_script(components, folder, classes), check=True, capture_output=True)
    theirs = grass_signatures(folder / "sig", 3)
    (folder / "grass.json").write_text(json.dumps(dict(format_version=1, classes=theirs)))
    ours("classify", "--signatures", folder / "grass.json", components, folder / "same.tif")
    labels = [gdal.Open(str(folder / name)).ReadAsArray().ravel()[valid] for name in ("same.tif", "grass.tif")]

    own = scatter(pixels, json.loads((folder / "pc.signatures.json").read_text())["classes"])
    to_kmeans = own / KMeans(classes, n_init=10, random_state=0).fit(pixels).inertia_
    to_grass, agreement = own / scatter(pixels, theirs), float(np.mean(labels[0] == labels[1]))
    print(f"{Path(inputs[0]).name}, {classes} classes: sum of squares {to_kmeans:.4f} of scikit-learn's and {to_grass:.4f} of GRASS's;"
          f" {agreement:.4%} of labels agree with i.maxlik")
    return to_kmeans <= MOST_ABOVE_KMEANS and to_grass < 1 and agreement >= LEAST_AGREEMENT


def speed(program: str, components: Path, python: str) -> bool:
    def ours(out: Path) -> list[str | Path]:
        return [program, "cluster", "--classes", str(SPEED_CLASSES), components, out]

    measure(ours)  # warms the page cache
    met = [
        race("scikit-learn", ours, lambda out: [python, PEER, str(SPEED_CLASSES), components, out], SPEED_TARGET),
        race("GRASS", ours, lambda out: grass_script(components, out.parent, SPEED_CLASSES), SPEED_TARGET),
    ]
    return all(met)


if __name__ == "__main__":
    if sys.argv[1] == "speed":
        sys.exit(not speed(sys.argv[2], Path(sys.argv[3]).resolve(), sys.argv[4]))
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not quality(sys.argv[2], int(sys.argv[3]), sys.argv[4:], Path(scratch)))
