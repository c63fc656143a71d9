"""The tools' own dialogs, with their buttons pressed."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable
from unittest import mock

import numpy as np
from harness import OTHER, PICTURES, SCENE, TEMPORARY, Case, Value, add, command, read, run
from osgeo import gdal
from processing.gui.AlgorithmDialog import AlgorithmDialog
from processing.tools.dataobjects import createContext
from qgis.core import QgsApplication, QgsAuthMethodConfig, QgsProcessingContext, QgsProject, QgsRasterLayer
from qgis.PyQt.QtWidgets import QMainWindow, QMessageBox, QProgressBar, QTextEdit

SECRET = "s3cr3t-k3y"
WINDOW = QMainWindow()


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        QgsApplication.processEvents()
        time.sleep(0.01)


class Dialog:
    opened: list[Dialog] = []  # QGIS crashes if a window outlives its Python half

    def __init__(self, tool: str, **values: Value) -> None:
        self.opened.append(self)
        self.tool = QgsApplication.processingRegistry().createAlgorithmById("pcraster_toolbox:" + tool)
        self.window = AlgorithmDialog(self.tool, parent=WINDOW)
        self.window.setParameters(values)
        self.outcome: list[tuple[bool, dict[str, str]]] = []
        self.window.algorithmFinished.connect(lambda *outcome: self.outcome.append(outcome))

    def start(self) -> None:
        with mock.patch.object(QMessageBox, "warning") as complain:
            self.window.runButton().click()
        complain.assert_not_called()

    def finish(self) -> tuple[bool, dict[str, str]]:
        wait_until(lambda: self.outcome)
        return self.outcome[0]

    def log(self) -> str:
        return self.window.findChild(QTextEdit, "txtLog").toPlainText()


class Dialogs(Case):
    def test_a_form_left_as_it_opens_passes_no_option(self) -> None:
        add(QgsRasterLayer(SCENE, "a layer that the lists can offer"))
        for tool in QgsApplication.processingRegistry().providerById("pcraster_toolbox").algorithms():
            with self.subTest(tool.name()):
                dialog = Dialog(tool.name())
                dialog.window.resize(1000, 760)
                dialog.window.grab().save(str(PICTURES / f"form of {tool.name()}.png"))
                values = {
                    name: wrapper.parameterValue() for name, wrapper in dialog.window.mainWidget().wrappers.items()
                }
                dialog.tool.prepareAlgorithm(values, QgsProcessingContext(), dialog.window.createFeedback())
                flags = [f for f in dialog.tool.fields if f.setting.is_flag and not f.setting.required]
                self.assertEqual([flag.name for flag in flags if dialog.tool.given.get(flag.name)], [])

    def test_a_run_loads_its_layers_and_shows_its_summary(self) -> None:
        dialog = Dialog(
            "components", INPUT=[add(QgsRasterLayer(SCENE, "scene"))], COMPONENTS="3", CLASSES="5", METHOD="mnf"
        )
        dialog.start()
        succeeded, results = dialog.finish()
        self.assertTrue(succeeded, dialog.log())
        layers = {layer.name(): layer for layer in QgsProject.instance().mapLayers().values()}
        self.assertEqual(sorted(layers), ["Class map", "Components", "scene"])
        self.assertIn("MNF1", layers["Components"].bandName(1))
        self.assertIn("MNF3", dialog.log())
        self.assertIn("MNF3", Path(results["REPORT"]).read_text())

    def test_progress_shows_and_cancelling_leaves_nothing(self) -> None:
        huge = os.path.abspath("huge.vrt")
        gdal.Translate(huge, SCENE, width=30_000, height=30_000)
        dialog = Dialog("components", INPUT=[huge], OUTPUT=self.file("never.tif"))
        dialog.start()
        bar = dialog.window.findChild(QProgressBar, "progressBar")
        wait_until(lambda: bar.value() >= 2 or dialog.outcome)
        self.assertLess(bar.value(), 100)
        self.assertNotEqual(list(self.folder.iterdir()), [], "the job has begun its files")

        dialog.window.cancelButton().click()
        self.assertFalse(dialog.finish()[0])
        self.assertIn("Cancelled", dialog.log())
        self.assertNotIn("not correctly generated", dialog.log())
        self.assertEqual(list(self.folder.iterdir()), [])
        self.assertEqual(QgsProject.instance().mapLayers(), {})


class Credentials(Case):
    def setUp(self) -> None:
        super().setUp()
        server = subprocess.Popen(
            [sys.executable, str(Path(__file__).with_name("server.py")), SCENE, SECRET],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.addCleanup(server.communicate)
        self.addCleanup(server.terminate)
        self.host = f"127.0.0.1:{int(next(server.stdout or iter([])))}"
        self.messages: list[str] = []
        connection = QgsApplication.messageLog().messageReceived.connect(lambda text, *_: self.messages.append(text))
        self.addCleanup(QgsApplication.messageLog().messageReceived.disconnect, connection)
        command(f"--components 2 '{SCENE}' expected.tif", self.folder)

    def assert_discreet(self, dialog: Dialog) -> None:
        values, context = dialog.window.createProcessingParameters(), createContext()
        texts = [dialog.log(), *self.messages]
        # The history, and what the dialog's Advanced menu copies. QGIS 3.22 has only the first.
        texts += [
            str(getattr(dialog.tool, way)(values, context))
            for way in ("asPythonCommand", "asQgisProcessCommand", "asMap")
            if hasattr(dialog.tool, way)
        ]
        self.assertIn(self.host, dialog.log())
        self.assertNotIn(SECRET, "\n".join(texts))
        for file in [*self.folder.rglob("*"), *Path("profile").rglob("*")]:
            self.assertFalse(file.is_file() and SECRET.encode() in file.read_bytes(), file)

    def test_they_reach_the_server_and_no_log(self) -> None:
        config, manager = QgsAuthMethodConfig("Basic"), QgsApplication.authManager()
        config.setName("server")
        config.setConfigMap({"username": "me", "password": SECRET})
        self.assertTrue(manager.setMasterPassword("master", True) and manager.storeAuthenticationConfig(config)[0])
        sources = {
            "query": f"/vsicurl/http://{self.host}/a/scene.tif?token={SECRET}",
            "password": f"/vsicurl/http://me:{SECRET}@{self.host}/b/scene.tif",
            "options": f"/vsicurl/http://me:{SECRET}@{self.host}/c/scene.tif|option:NUM_THREADS=1",
            "authentication": f"/vsicurl/http://{self.host}/d/scene.tif authcfg='{config.id()}'",
        }
        for name, source in sources.items():
            with self.subTest(name):
                layer = add(QgsRasterLayer(source, name))
                dialog = Dialog(
                    "components",
                    INPUT=[layer],
                    MASK=layer,
                    COMPONENTS="2",
                    OUTPUT=self.file(f"{name}.tif"),
                    REPORT=self.file(f"{name}.html"),
                )
                dialog.start()
                self.assertTrue(dialog.finish()[0], dialog.log())
                np.testing.assert_array_equal(read(self.file(f"{name}.tif")), read(self.file("expected.tif")))
                self.assert_discreet(dialog)

    def test_an_error_does_not_show_them(self) -> None:
        dialog = Dialog(
            "components", INPUT=[OTHER], EXTRA=f"--mask http://me:{SECRET}@{self.host}/absent.tif?key={SECRET}"
        )
        dialog.start()
        self.assertFalse(dialog.finish()[0])
        self.assertIn("absent.tif", dialog.log().rpartition("pcraster: ")[2])
        self.assert_discreet(dialog)

    def test_a_cloud_store_gets_the_keys_of_its_layer(self) -> None:
        source = f"/vsis3/bucket/scene.tif|credential:AWS_ACCESS_KEY_ID={SECRET}|credential:AWS_S3_ENDPOINT={self.host}"
        output = run("components", INPUT=[source], COMPONENTS="2", OUTPUT=TEMPORARY)["OUTPUT"]
        np.testing.assert_array_equal(read(output), read(self.file("expected.tif")))
        tool = QgsApplication.processingRegistry().algorithmById("pcraster_toolbox:components")
        self.assertNotIn(SECRET, tool.asPythonCommand({"INPUT": [source]}, QgsProcessingContext()))
