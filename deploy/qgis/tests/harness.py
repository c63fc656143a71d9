"""What the tests share. They run in a folder that holds two synthetic scenes, scene.tif and other.tif."""

from __future__ import annotations

import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import processing
from numpy.typing import NDArray
from osgeo import gdal
from pcraster_toolbox.credentials import Value, Values
from qgis.core import QgsMapLayer, QgsProcessingFeedback, QgsProject

SCENE, OTHER = os.path.abspath("scene.tif"), os.path.abspath("other.tif")
PICTURES = Path("pictures").resolve()
PICTURES.mkdir(exist_ok=True)
TEMPORARY = "TEMPORARY_OUTPUT"


class Log(QgsProcessingFeedback):
    def __init__(self) -> None:
        super().__init__()
        self.printed = ""
        self.warnings: list[str] = []

    def pushConsoleInfo(self, text: str) -> None:
        self.printed += text.replace("\N{NO-BREAK SPACE}", " ")

    def pushWarning(self, text: str) -> None:
        self.warnings.append(text)


class Case(unittest.TestCase):
    """Each test has an empty project, and an empty folder whose name a shell would mangle."""

    def setUp(self) -> None:
        QgsProject.instance().clear()
        self.folder = Path(tempfile.mkdtemp(prefix="a $test é ", dir=os.getcwd()))

    def file(self, name: str) -> str:
        return str(self.folder / name)


def run(tool: str, log: Log | None = None, **values: Value) -> dict[str, str]:
    return processing.run("pcraster_toolbox:" + tool, values, feedback=log or Log())


def run_and_load(tool: str, **values: Value) -> dict[str, QgsMapLayer]:
    """Returns the layers that the run added to the project, by the name of their output, or else by their own."""
    before = QgsProject.instance().mapLayers()
    results = processing.runAndLoadResults("pcraster_toolbox:" + tool, dict(values), feedback=Log())
    outputs = {file: name for name, file in results.items()}
    added = [layer for key, layer in QgsProject.instance().mapLayers().items() if key not in before]
    return {outputs.get(layer.source().partition("|")[0], layer.name()): layer for layer in added}


def add(layer: QgsMapLayer) -> str:
    """Puts a layer in the project, and returns the id by which a dialog would name it."""
    assert layer.isValid(), layer.name()
    return QgsProject.instance().addMapLayer(layer).id()


def command(line: str, folder: Path) -> str:
    """Runs the program itself in a folder, and returns what it prints."""
    folder.mkdir(exist_ok=True)
    done = subprocess.run(
        [os.environ["PCRASTER"], *shlex.split(line)], cwd=folder, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def read(name: str | Path) -> NDArray[np.float64]:
    return gdal.Open(str(name)).ReadAsArray()
