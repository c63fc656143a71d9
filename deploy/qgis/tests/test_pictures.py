"""Each kind of result, as QGIS draws it once a tool has loaded it."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np
from harness import OTHER, PICTURES, SCENE, TEMPORARY, Case, command, read, run_and_load
from numpy.testing import assert_array_equal
from numpy.typing import NDArray
from osgeo import gdal
from qgis.core import QgsMapLayer, QgsMapRendererSequentialJob, QgsMapSettings, QgsRasterLayer
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QColor, QImage

Picture = NDArray[np.int64]  # rows of red, green, blue and alpha
VALID = read(SCENE)[0] != 0


def draw(layer: QgsMapLayer, name: str, shrink: int = 1) -> Picture:
    """Draws a layer on the scene's grid, a pixel to so many pixels across."""
    height, width = (side // shrink for side in VALID.shape)
    settings = QgsMapSettings()
    settings.setLayers([layer])
    settings.setBackgroundColor(QColor(0, 0, 0, 0))
    settings.setOutputSize(QSize(width, height))
    settings.setExtent(QgsRasterLayer(SCENE).extent())
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    image = job.renderedImage().convertToFormat(QImage.Format.Format_RGBA8888)
    image.save(str(PICTURES / f"{name}.png"))
    return (
        np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint8).reshape(height, width, 4).astype(int)
    )


def class_colours(signatures: Path) -> Picture:
    classes = json.loads(signatures.read_text())["classes"]
    return np.array([(0, 0, 0, 0)] + [QColor(entry["colour"]).getRgb() for entry in classes])


class Pictures(Case):
    def assert_stretched(self, layer: QgsRasterLayer, name: str, bands: list[int]) -> None:
        """Red, green and blue must be those bands between NumPy's 2nd and 98th percentiles, and nodata clear."""
        values, picture = read(layer.source()).reshape(-1, *VALID.shape), draw(layer, name)
        assert_array_equal(picture[..., 3] == 255, VALID)
        for channel, band in enumerate(bands):
            plane = values[band - 1][VALID].astype(float)
            expected = np.interp(plane, np.percentile(plane, [2, 98]), [0, 255])
            self.assertLess(np.abs(picture[VALID][:, channel] - expected).max(), 6, name)

    def assert_brightens(self, layer: QgsRasterLayer, name: str) -> None:
        """The first band must be drawn in colours that go from dark to light."""
        values = read(layer.source()).reshape(-1, *VALID.shape)[0]
        valid = ~np.isnan(values)
        colours = draw(layer, name)[valid][np.argsort(values[valid])]
        lightness = colours[:, :3] @ [0.3, 0.59, 0.11]
        self.assertTrue(lightness[0] < 40 and lightness[-1] > 210, name)
        self.assertLess((np.maximum.accumulate(lightness) - lightness).max(), 3, name)
        self.assertGreater(np.ptp(colours[:, :3], axis=1).max(), 100, f"{name} is grey")

    def test_components(self) -> None:
        for count, kind, bands in [
            ("all", "float32", [1, 2, 3]),
            ("3", "int16", [1, 2, 3]),
            ("2", "float32", [1, 1, 1]),
        ]:
            layer = run_and_load("components", INPUT=[SCENE], COMPONENTS=count, TYPE=kind, OUTPUT=TEMPORARY)["OUTPUT"]
            self.assert_stretched(layer, f"{count} components", bands)

    def test_other_formats(self) -> None:
        for extension in ("img", "bil", "nc"):
            layers = run_and_load(
                "components", INPUT=[SCENE], CLASSES="4", OUTPUT=self.file(f"{extension}.{extension}")
            )
            self.assert_stretched(layers["OUTPUT"], extension, [1, 2, 3])
            self.assertEqual(len(layers["CLASS_MAP"].renderer().classes()), 4)
        layer = run_and_load("stretch", INPUT=[SCENE], BANDS="6,4,2", OUTPUT=self.file("picture.png"))["OUTPUT"]
        assert_array_equal(draw(layer, "png")[VALID][:, :3], read(layer.source())[:3, VALID].T)

    def test_an_eof_is_blue_below_zero_and_red_above(self) -> None:
        layer = run_and_load("components", INPUT=[SCENE], METHOD="eof", PICK="2-4", OUTPUT=TEMPORARY)["OUTPUT"]
        pattern, picture = read(layer.source())[0][VALID], draw(layer, "eof")[VALID]
        reach, redness = np.abs(np.percentile(pattern, [2, 98])).max(), picture[:, 0] - picture[:, 2]
        self.assertGreater(redness[pattern > reach / 5].min(), 10)
        self.assertLess(redness[pattern < -reach / 5].max(), -10)
        self.assertGreater(picture[np.abs(pattern) < reach / 50].min(), 235)

    def test_restored_bands_are_in_true_colour_and_a_picture_is_as_it_is(self) -> None:
        command(f"'{SCENE}' pc.tif", self.folder)
        self.assert_stretched(
            run_and_load("inverse", INPUT=[self.file("pc.tif")], OUTPUT=TEMPORARY)["OUTPUT"], "inverse", [3, 2, 1]
        )
        (layer,) = run_and_load("stretch", INPUT=[SCENE], BANDS="6,4,2", OUTPUT=TEMPORARY).values()
        picture = draw(layer, "stretch")
        assert_array_equal(picture[VALID][:, :3], read(layer.source())[:, VALID].T)
        assert_array_equal(picture[..., 3] == 255, VALID)
        (layer,) = run_and_load("profile", INPUT=[self.file("pc.tif")], BANDS="1", RADII="3", OUTPUT=TEMPORARY).values()
        self.assert_stretched(layer, "profile", [1, 2, 3])

    def test_scores_and_change(self) -> None:
        self.assert_brightens(run_and_load("anomaly", INPUT=[SCENE], OUTPUT=TEMPORARY)["OUTPUT"], "anomaly")
        later = gdal.Translate(self.file("later.tif"), SCENE)
        pixels = later.ReadAsArray()
        pixels[:, 100:160, 100:200] = read(OTHER)[:, 100:160, 100:200]
        later.WriteArray(np.where(VALID, pixels + np.random.default_rng(1).integers(0, 40, pixels.shape), 0))
        del later
        layers = run_and_load(
            "change",
            BEFORE=SCENE,
            AFTER=self.file("later.tif"),
            OUTPUT=TEMPORARY,
            MAGNITUDE=TEMPORARY,
            VARIATES=TEMPORARY,
            MATCHED=TEMPORARY,
        )
        self.assert_brightens(layers["MAGNITUDE"], "magnitude")
        self.assert_stretched(layers["MATCHED"], "matched", [3, 2, 1])
        self.assertEqual(layers["VARIATES"].renderer().usesBands(), [1, 2, 3])
        self.assertEqual(
            [entry.label.lower() for entry in layers["OUTPUT"].renderer().classes()], ["unchanged", "changed"]
        )

    def test_classes_as_a_raster_and_as_polygons(self) -> None:
        output = self.file("map.tif")
        layers = run_and_load(
            "cluster", INPUT=[SCENE], CLASSES="7", OUTPUT=output, CONFIDENCE=TEMPORARY, PROBABILITY=TEMPORARY
        )
        expected = class_colours(self.folder / "map.signatures.json")[read(output)]
        assert_array_equal(draw(layers["OUTPUT"], "classes"), expected)
        self.assertEqual(
            [entry.label for entry in layers["OUTPUT"].renderer().classes()], [f"Class {n}" for n in range(1, 8)]
        )
        self.assertEqual(len(layers["CONFIDENCE"].renderer().classes()), 14)
        self.assert_brightens(layers["PROBABILITY"], "probability")

        polygons = run_and_load("classes_edit_polygons", INPUT=output, OUTPUT=TEMPORARY)["OUTPUT"]
        self.assertEqual(
            [entry.label() for entry in polygons.renderer().categories()], [f"Class {n}" for n in range(1, 8)]
        )
        same = (draw(polygons, "polygons") == expected).all(axis=2)
        self.assertGreater(same.mean(), 0.7, "all but the outlines")
        self.assertEqual(
            run_and_load("classes_sample", INPUT=output, POINTS=3, OUTPUT=TEMPORARY)["OUTPUT"].featureCount(), 21
        )

    def test_a_batch_loads_what_is_new(self) -> None:
        values = {"COMPONENTS": "1", "CLASSES": "3", "PREVIEW": ".png", "REPORT": ".csv", "OUT_DIR": str(self.folder)}
        layers = run_and_load("batch", INPUT=[SCENE], **values)
        self.assertEqual(sorted(layers), ["scene", "scene.classes"])
        self.assert_stretched(layers["scene"], "batch", [1, 1, 1])
        self.assertEqual(sorted(run_and_load("batch", INPUT=[SCENE, OTHER], **values)), ["other", "other.classes"])

    def test_a_class_map_and_its_components_have_different_names(self) -> None:
        """QGIS names the layers in its temporary folder by their labels, and all others by their files."""
        layers = run_and_load("components", INPUT=SCENE, CLASSES="3", OUTPUT=self.file("june.v2.tif"))
        names = [layers[output].name() for output in ("OUTPUT", "CLASS_MAP")]
        self.assertEqual(names[1], "Class map" if layers["OUTPUT"].isTemporary() else "june.v2.classes")
        self.assertNotEqual(*names)

    def test_compressed_files_and_overviews_look_like_plain_ones(self) -> None:
        """These are opened as any file is, without the toolbox."""
        command(f"--classes 5 '{SCENE}' plain.tif", self.folder)
        plain = draw(QgsRasterLayer(self.file("plain.tif")), "plain")
        low, high = np.percentile(plain[VALID][:, :3], [5, 95], axis=0)
        self.assertTrue((low < 50).all() and (high > 205).all(), "QGIS's own stretch fills each colour")
        squares = plain.reshape(VALID.shape[0] // 2, 2, VALID.shape[1] // 2, 2, 4)
        for name, flags in {
            "deflate": "--co COMPRESS=DEFLATE --co PREDICTOR=3 --overviews",
            "cog": "--format COG --co BLOCKSIZE=128",
            "zstd": "--co COMPRESS=ZSTD --overviews",
        }.items():
            with self.subTest(name):
                command(f"{flags} '{SCENE}' {name}.tif", self.folder)
                layer = QgsRasterLayer(self.file(f"{name}.tif"))
                assert_array_equal(draw(layer, name), plain)
                self.assertTrue(layer.dataProvider().hasPyramids())
                errors = np.abs(draw(layer, f"{name} overview", shrink=2) - squares.mean(axis=(1, 3)))
                self.assertLess(errors[squares[..., 3].min(axis=(1, 3)) == 255].mean(), 1)
        command("classify --signatures plain.signatures.json --format COG plain.tif classes.tif", self.folder)
        expected = class_colours(self.folder / "plain.signatures.json")[read(self.file("classes.tif"))]
        assert_array_equal(draw(QgsRasterLayer(self.file("classes.tif")), "cog of classes"), expected)
