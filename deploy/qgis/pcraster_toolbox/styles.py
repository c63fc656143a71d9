"""Styles each result as QGIS loads it. A raster itself tells what it holds, as a batch writes many kinds."""

from __future__ import annotations

import json
from pathlib import Path

from osgeo import gdal
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsColorRampShader,
    QgsContrastEnhancement,
    QgsMapLayer,
    QgsMultiBandColorRenderer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsRasterLayer,
    QgsRasterRenderer,
    QgsRasterShader,
    QgsRendererCategory,
    QgsSingleBandGrayRenderer,
    QgsSingleBandPseudoColorRenderer,
    QgsStyle,
    QgsSymbol,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

SAMPLE = 250_000  # pixels, from which a stretch is found
TRUE_COLOUR = {"red": 660, "green": 560, "blue": 480}  # nanometres
NANOMETRES = {"nanometers": 1, "micrometers": 1000, "millimeters": 1e6}


class Styler(QgsProcessingLayerPostProcessorInterface):
    # QGIS owns each one, but calls its Python half only for as long as Python holds that too.
    waiting: list[Styler] = []

    def __init__(self) -> None:
        super().__init__()
        self.waiting.append(self)

    def postProcessLayer(self, layer: QgsMapLayer, context: QgsProcessingContext, _: QgsProcessingFeedback) -> None:
        complete_name(layer)
        if isinstance(layer, QgsVectorLayer):
            style_features(layer)
        else:
            style_raster(layer)
        layer.triggerRepaint()
        # QGIS folds the legend of a class map away, for the 256 colours that it had before its style.
        if context.project() and (node := context.project().layerTreeRoot().findLayer(layer)):
            node.setExpanded(True)
        self.waiting.remove(self)


def complete_name(layer: QgsMapLayer) -> None:
    """QGIS names a layer by its file up to the first dot, which gives scene.classes.tif the name of scene.tif."""
    stem = Path(layer.source().partition("|")[0]).stem
    if layer.name() == stem.partition(".")[0]:
        layer.setName(stem)


def style_raster(layer: QgsRasterLayer) -> None:
    """A .qml beside the raster comes first: a class map's, or one that the user saved. Processing ignores it."""
    _, has_style = layer.loadDefaultStyle()
    if not has_style and (renderer := raster_renderer(layer)):
        layer.setRenderer(renderer)


def raster_renderer(layer: QgsRasterLayer) -> QgsRasterRenderer | None:
    """Returns None for classes and pictures, which bring their own colours."""
    dataset = gdal.Open(layer.source())
    first = dataset.GetRasterBand(1)
    is_picture = first.DataType == gdal.GDT_Byte and first.GetColorInterpretation() == gdal.GCI_RedBand
    if is_picture or first.GetColorTable():
        return None
    basis = json.loads(dataset.GetMetadataItem("PCRASTER_BASIS") or "{}")
    if basis.get("method") == "eof":  # a pattern's sign and its zero line are what it shows
        reach = max(abs(end) for end in cut(layer, 1, 0.02))
        return ramp(layer, "RdBu", -reach, reach, inverted=True)
    if first.GetMetadataItem("CLASS"):  # the probability of a class
        return ramp(layer, "Viridis", 0, 1)
    if true_colour := true_colour_bands(dataset):
        return composite(layer, true_colour)
    is_score = not basis and not dataset.GetMetadataItem("PCRASTER_RESTORED")
    if is_score and dataset.RasterCount < 3:  # what is rare is what is sought, so little is cut off
        return ramp(layer, "Magma", *cut(layer, 1, 0.001))
    if dataset.RasterCount >= 3:
        return composite(layer, [1, 2, 3])
    grey = QgsSingleBandGrayRenderer(layer.dataProvider(), 1)
    grey.setContrastEnhancement(stretch(layer, 1))
    return grey


def true_colour_bands(dataset: gdal.Dataset) -> list[int]:
    """Returns the numbers of the red, green and blue bands, by name or wavelength, or none if one is missing."""
    bands = {number: dataset.GetRasterBand(number) for number in range(1, dataset.RasterCount + 1)}
    chosen = [min((miss(band, colour), number) for number, band in bands.items()) for colour in TRUE_COLOUR]
    return [number for _, number in chosen] if all(distance < 40 for distance, _ in chosen) else []


def miss(band: gdal.Band, colour: str) -> float:
    """Returns by how many nanometres a band misses a colour."""
    if colour in (
        band.GetDescription().lower(),
        gdal.GetColorInterpretationName(band.GetColorInterpretation()).lower(),
    ):
        return 0
    unit = NANOMETRES.get((band.GetMetadataItem("wavelength_units") or "").lower(), 0)
    return abs(float(band.GetMetadataItem("wavelength") or 0) * unit - TRUE_COLOUR[colour])


def cut(layer: QgsRasterLayer, band: int, share: float) -> tuple[float, float]:
    """Returns the values that leave out that share of the pixels at each end."""
    return layer.dataProvider().cumulativeCut(band, share, 1 - share, layer.extent(), SAMPLE)


def stretch(layer: QgsRasterLayer, band: int) -> QgsContrastEnhancement:
    low, high = cut(layer, band, 0.02)
    enhancement = QgsContrastEnhancement(layer.dataProvider().dataType(band))
    enhancement.setContrastEnhancementAlgorithm(
        QgsContrastEnhancement.ContrastEnhancementAlgorithm.StretchToMinimumMaximum
    )
    enhancement.setMinimumValue(low)
    enhancement.setMaximumValue(high)
    return enhancement


def composite(layer: QgsRasterLayer, bands: list[int]) -> QgsRasterRenderer:
    renderer = QgsMultiBandColorRenderer(layer.dataProvider(), *bands)
    renderer.setRedContrastEnhancement(stretch(layer, bands[0]))
    renderer.setGreenContrastEnhancement(stretch(layer, bands[1]))
    renderer.setBlueContrastEnhancement(stretch(layer, bands[2]))
    return renderer


def ramp(layer: QgsRasterLayer, name: str, low: float, high: float, inverted: bool = False) -> QgsRasterRenderer | None:
    """Draws the first band in one of QGIS's own colour ramps, unless the user has deleted that."""
    colours = QgsStyle.defaultStyle().colorRamp(name)
    if colours is None:
        return None
    if inverted:
        colours.invert()
    function = QgsColorRampShader(low, high, colours)
    function.classifyColorRamp()
    shader = QgsRasterShader(low, high)
    shader.setRasterShaderFunction(function)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
    renderer.setClassificationMin(low)
    renderer.setClassificationMax(high)
    return renderer


def style_features(layer: QgsVectorLayer) -> None:
    """Gives polygons the colours of their classes. Survey points stay alike, so as not to sway whoever labels them."""
    if not {"class", "name", "colour"} <= set(layer.fields().names()):
        return
    categories = []
    for number, name, colour in sorted({(f["class"], f["name"], f["colour"]) for f in layer.getFeatures()}):
        symbol = QgsSymbol.defaultSymbol(layer.geometryType())
        symbol.setColor(QColor(colour))
        symbol.symbolLayer(0).setStrokeColor(QColor(colour).darker(130))
        categories.append(QgsRendererCategory(number, symbol, name))
    layer.setRenderer(QgsCategorizedSymbolRenderer("class", categories))
