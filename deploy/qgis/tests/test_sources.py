"""Products, folders and layers as inputs. The expected means are NumPy's, of the pixels that each should give."""

from __future__ import annotations

import json
import shutil
from pathlib import Path

import numpy as np
from harness import SCENE, TEMPORARY, Case, Value, add, read, run
from numpy.typing import NDArray
from osgeo import gdal
from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsProcessingException,
    QgsRasterLayer,
    QgsRectangle,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

PIXELS = read(SCENE)
GRANULE = "HLS.L30.T33UUU.2024153T100000.v2.0"


def write_like_scene(name: Path, values: NDArray[np.float64], kind: int) -> None:
    dataset = gdal.Translate(str(name), SCENE, bandList=[1], outputType=kind, noData="none")
    dataset.GetRasterBand(1).WriteArray(values)


def strip(first: int, last: int) -> QgsFeature:
    """Returns a polygon over those columns of the scene, the last not included."""
    west, size, _, north, _, _ = gdal.Open(SCENE).GetGeoTransform()
    feature = QgsFeature()
    feature.setGeometry(
        QgsGeometry.fromRect(QgsRectangle(west + first * size, north - 1000 * size, west + last * size, north))
    )
    feature.setAttributes([first])
    return feature


class Sources(Case):
    def assert_fits(self, pixels: NDArray[np.float64], **values: Value) -> None:
        mean = json.loads(Path(run("fit", **values, OUTPUT=TEMPORARY)["OUTPUT"]).read_text())["mean"]
        np.testing.assert_allclose(mean, pixels[:, (pixels != 0).all(axis=0)].mean(axis=1))

    def test_a_product_as_a_folder_and_as_an_archive(self) -> None:
        """An imitation of an HLS granule, whose first 100 columns are cloud."""
        product, bands = self.folder / GRANULE, PIXELS[[0, 0, 1, 2, 3, 4, 5]].astype(np.int16)
        product.mkdir()
        for number, band in enumerate(bands, 1):
            write_like_scene(product / f"{GRANULE}.B0{number}.tif", np.where(band == 0, -9999, band), gdal.GDT_Int16)
        write_like_scene(product / f"{GRANULE}.Fmask.tif", 2 * (np.indices(bands[0].shape)[1] < 100), gdal.GDT_Byte)
        archive = shutil.make_archive(self.file("granule"), "tar", product)

        self.assert_fits(bands[:, :, 100:] / 10_000, INPUT_FOLDER=str(product))
        self.assert_fits(bands[:, :, 100:] / 10_000, INPUT=[archive])
        self.assert_fits(bands / 10_000, INPUT=[archive], CLOUDS="keep")
        with self.assertRaisesRegex(QgsProcessingException, "not both"):
            run("change", BEFORE=archive, BEFORE_FOLDER=str(product), AFTER=SCENE, OUTPUT=TEMPORARY)

    def test_a_folder_of_bands(self) -> None:
        for number in (1, 2, 10):
            gdal.Translate(self.file(f"band{number}.tif"), SCENE, bandList=[number % 6])
        self.assert_fits(PIXELS[[0, 1, 3]], INPUT_FOLDER=str(self.folder))

    def test_a_layer_with_open_options(self) -> None:
        name = shutil.copy(SCENE, self.file("with overviews.tif"))
        gdal.Open(name, gdal.GA_Update).BuildOverviews("NEAREST", [4])
        dataset = gdal.Open(name)
        overview = np.array([dataset.GetRasterBand(b).GetOverview(0).ReadAsArray() for b in range(1, 7)])
        layer = add(QgsRasterLayer(name + "|option:OVERVIEW_LEVEL=0|option:NUM_THREADS=1", "coarse"))

        self.assert_fits(overview, INPUT=[layer])
        self.assert_fits(PIXELS[[2, 3]], INPUT=[name + "|option:NUM_THREADS=1"], BANDS="red,865nm")
        output = gdal.Open(run("components", INPUT=[layer], OUTPUT=TEMPORARY)["OUTPUT"])
        self.assertEqual((output.RasterXSize, output.GetGeoTransform()[1]), (90, 120))
        for _ in range(2):
            run("batch", INPUT=[layer], OUT_DIR=self.file("out"))
        self.assertEqual([file.name for file in self.folder.glob("out/*.tif")], ["with overviews.tif"])
        with self.assertRaisesRegex(QgsProcessingException, "this run reads it"):
            run("components", INPUT=[layer], OUTPUT=name)

    def test_a_variable_of_a_netcdf_file(self) -> None:
        gdal.Translate(self.file("cube.nc"), SCENE, format="netCDF", creationOptions=["FORMAT=NC4"])
        layers = [add(QgsRasterLayer(f'NETCDF:"{self.file("cube.nc")}":Band{b}', f"band {b}")) for b in (4, 1)]
        self.assert_fits(PIXELS[[3, 0]], INPUT=list(layers))

    def test_a_vector_layer_counts_as_it_is_shown(self) -> None:
        scratch = QgsVectorLayer("Polygon?crs=EPSG:32633&field=first:integer", "my/areas", "memory")
        scratch.dataProvider().addFeatures([strip(50, 80), strip(200, 210)])
        self.assert_fits(PIXELS[:, :, np.r_[50:80, 200:210]], INPUT=[SCENE], MASK=add(scratch))

        QgsVectorFileWriter.writeAsVectorFormat(scratch, self.file("areas.gpkg"), "utf-8", scratch.crs(), "GPKG")
        saved = QgsVectorLayer(self.file("areas.gpkg") + "|layername=areas", "saved")
        self.assert_fits(PIXELS[:, :, np.r_[50:80, 200:210]], INPUT=[SCENE], MASK=add(saved))
        saved.setSubsetString("first = 200")
        self.assert_fits(PIXELS[:, :, 200:210], INPUT=[SCENE], MASK=saved.id())
        saved.setSubsetString("")
        saved.startEditing()
        saved.deleteFeature(2)
        self.assert_fits(PIXELS[:, :, 50:80], INPUT=[SCENE], MASK=saved.id())
        saved.rollBack()

    def test_a_map_service_is_refused(self) -> None:
        tiles = QgsRasterLayer("type=xyz&url=" + (self.folder / "{z}-{x}-{y}.png").as_uri(), "basemap", "wms")
        with self.assertRaisesRegex(QgsProcessingException, "basemap is not a raster file"):
            run("info", INPUT=[add(tiles)])
