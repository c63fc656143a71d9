"""Runs the Processing scripts in QGIS, offscreen, then draws their rasters and checks the pictures.

Usage: check-qgis.py PROGRAM SCENE.tif FOLDER
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from osgeo import gdal
from qgis.core import QgsApplication, QgsMapRendererSequentialJob, QgsMapSettings, QgsProcessingException, QgsRasterLayer
from qgis.PyQt.QtCore import QSize, Qt
from qgis.PyQt.QtGui import QColor, QImage


def leave(code: int) -> None:
    """Exits without Python's teardown, in which QGIS 3.22 crashes once Processing is loaded."""
    sys.stdout.flush()
    os._exit(code)


def expect(holds: bool, what: str) -> None:
    print("ok  " if holds else "FAIL", what)
    if not holds:
        leave(1)


def draw(layer: QgsRasterLayer, picture: Path, shrink: int = 1) -> np.ndarray:
    """Draws a layer as QGIS would on opening it, a pixel to so many pixels across, and returns rows of RGBA."""
    width, height = layer.width() // shrink, layer.height() // shrink
    settings = QgsMapSettings()
    settings.setLayers([layer])
    settings.setBackgroundColor(QColor(Qt.transparent))
    settings.setOutputSize(QSize(width, height))
    settings.setExtent(layer.extent())
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    image = job.renderedImage().convertToFormat(QImage.Format_RGBA8888)
    image.save(str(picture))
    return np.frombuffer(image.constBits().asstring(image.byteCount()), np.uint8).reshape(height, width, 4)


def read(name: str) -> np.ndarray:
    return gdal.Open(name).ReadAsArray()


def check_compressed(scene: str, folder: Path, plain: np.ndarray, classes: np.ndarray) -> None:
    """Compressed outputs must look as the plain ones do, and their overviews nearly so."""
    def run(*arguments: str) -> None:
        subprocess.run([os.environ["PCRASTER"], *arguments], check=True, capture_output=True)

    for name, flags in {"deflate": "--co COMPRESS=DEFLATE --co PREDICTOR=3 --overviews", "zstd": "--co COMPRESS=ZSTD --overviews",
                        "cog": "--format COG --co BLOCKSIZE=128"}.items():
        run("--components", "all", *flags.split(), scene, str(folder / f"{name}.tif"))
        layer = QgsRasterLayer(str(folder / f"{name}.tif"))
        expect(np.array_equal(draw(layer, folder / f"{name}.png"), plain), f"{name} is drawn as the plain raster is")
        small = draw(layer, folder / f"{name}-small.png", shrink=2).astype(float)
        rows, columns = small.shape[:2]
        squares = plain[: 2 * rows, : 2 * columns].reshape(rows, 2, columns, 2, 4)
        error = np.abs(small - squares.mean(axis=(1, 3)))[squares[..., 3].min(axis=(1, 3)) == 255].mean()
        expect(layer.dataProvider().hasPyramids() and error < 1, f"its overview is {error:.2f} of 255 from the mean of that picture")
    name = str(folder / "cog-classes.tif")
    run("classify", "--signatures", str(folder / "classes.signatures.json"), "--format", "COG", str(folder / "all $components.tif"), name)
    expect(np.array_equal(draw(QgsRasterLayer(name), folder / "cog-classes.png"), classes), "a COG of classes is drawn in their colours")


def check(scene: str, folder: Path) -> None:
    sys.path.append(os.path.join(QgsApplication.pkgDataPath(), "python", "plugins"))
    import processing
    from processing.core.Processing import Processing
    from processing.core.ProcessingConfig import ProcessingConfig
    from processing.script import ScriptUtils

    Processing.initialize()
    ProcessingConfig.setSettingValue(ScriptUtils.SCRIPTS_FOLDERS, str(Path(__file__).resolve().parent.parent / "deploy" / "qgis"))
    provider = QgsApplication.processingRegistry().providerById("script")
    provider.refreshAlgorithms()
    names = sorted(a.name() for a in provider.algorithms())
    expect(names == ["pcraster_cluster", "pcraster_components", "pcraster_inverse"], f"the toolbox has {names}")

    # The spaces and the $ would break a command that went through a shell.
    components, classes, back = (str(folder / name) for name in ("all $components.tif", "classes.tif", "back.tif"))
    report = folder / "report.html"
    processing.run("script:pcraster_components", {"INPUT": [scene], "COMPONENTS": "all", "OUTPUT": components, "REPORT": str(report)})
    processing.run("script:pcraster_cluster", {"INPUT": [components], "BANDS": "1-3", "CLASSES": "7", "EXTRA": "--overviews", "OUTPUT": classes})
    processing.run("script:pcraster_inverse", {"INPUT": [components], "OUTPUT": back})
    expect("What each component means" in report.read_text(), "the report is written")
    expect(np.array_equal(read(back), read(scene)), "inverse gives the scene back")
    try:
        processing.run("script:pcraster_components", {"INPUT": [scene], "BANDS": "99", "OUTPUT": str(folder / "none.tif")})
        message = ""
    except QgsProcessingException as error:
        message = str(error)
    expect("99" in message, f"an error reaches QGIS: {message}")

    valid = read(scene)[0] != 0
    layer = QgsRasterLayer(components)
    picture = draw(layer, folder / "components.png")
    expect("PC1 (" in layer.bandName(1), f"the first band is called {layer.bandName(1)}")
    expect(not valid.all() and np.array_equal(picture[..., 3] == 255, valid), "the components' nodata, and nothing else, is transparent")
    low, high = np.percentile(picture[valid][:, :3], [5, 95], axis=0)
    expect(bool((low < 50).all() and (high > 205).all()), f"the stretch fills each colour: {low} to {high}")

    layer = QgsRasterLayer(classes)
    picture = draw(layer, folder / "classes.png")
    signatures = json.loads((folder / "classes.signatures.json").read_text())["classes"]
    legend = [(int(c.value), c.label, c.color.name()) for c in layer.renderer().classes()]
    expect(legend == [(c["id"], c["name"], c["colour"]) for c in signatures], f"the legend has the {len(signatures)} classes and no more")
    colours = np.array([(0, 0, 0, 0)] + [QColor(c["colour"]).getRgb() for c in signatures])
    expect(np.array_equal(picture, colours[read(classes)]), "each class is drawn in its colour, and nodata is transparent")
    check_compressed(scene, folder, draw(QgsRasterLayer(components), folder / "components.png"), picture)
    print("Look at", folder / "components.png", "and", folder / "classes.png")


def main() -> None:
    program, scene, folder = (Path(argument).resolve() for argument in sys.argv[1:])
    os.environ.update(PCRASTER=str(program), QT_QPA_PLATFORM="offscreen", PROJ_NETWORK="OFF", QGIS_CUSTOM_CONFIG_PATH=str(folder / "profile"),
                      XDG_CONFIG_HOME=str(folder / "profile"))
    application = QgsApplication([], False, str(folder / "profile"))
    application.initQgis()
    check(str(scene), folder)
    leave(0)


if __name__ == "__main__":
    main()
