"""Finds the files that a run wrote without being given their names, and has QGIS load its layers."""

from __future__ import annotations

import itertools
import re
from pathlib import Path
from typing import Dict, Iterable

from osgeo import gdal
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputDefinition,
    QgsProcessingOutputFile,
    QgsProcessingOutputRasterLayer,
    QgsProcessingUtils,
)

from .definitions import Command
from .styles import Styler

Files = Dict[str, str]  # by the name of their output

MOST_LAYERS = 20  # that a batch loads


def side_outputs(command: Command) -> list[QgsProcessingOutputDefinition]:
    """Declares what a command writes beside its output, so that a model can use it."""
    last = command.arguments[-1]
    if last.kind != "output" or not command.has_flag("classes", "text"):
        return []
    outputs = [QgsProcessingOutputFile("SIGNATURE_FILE", "Signatures")]
    if "raster" in last.holds:
        outputs.append(QgsProcessingOutputRasterLayer("CLASS_MAP", "Class map"))
    return outputs


def side_files(output: str) -> dict[str, Path]:
    """Names the files that may come with an output."""
    path = Path(output)
    stem = re.sub(r"\.stats$", "", path.stem) if path.suffix == ".json" else path.stem
    endings = {"STATS": ".stats.json", "SIGNATURE_FILE": ".signatures.json", "CLASS_MAP": ".classes.tif"}
    return {name: path.with_name(stem + ending) for name, ending in endings.items()}


def unnamed_files(files: Files) -> Iterable[Path]:
    """Lists what a run with these outputs may write besides."""
    if "OUT_DIR" in files:
        return Path(files["OUT_DIR"]).glob("*")
    return side_files(files["OUTPUT"]).values() if "OUTPUT" in files else []


def versions(files: Iterable[Path]) -> set[tuple[Path, int]]:
    """Tells a file from the one that a run puts in its place."""
    return {(file, file.stat().st_mtime_ns) for file in files if file.is_file()}


def load_outputs(files: Files, written: list[Path], context: QgsProcessingContext) -> Files:
    """Returns the outputs with the side files that were written. A class map is loaded if its components are."""
    if written:
        files = {**{name: str(file) for name, file in side_files(files["OUTPUT"]).items() if file in written}, **files}
    if "CLASS_MAP" in files and context.willLoadLayerOnCompletion(files["OUTPUT"]):
        load(Path(files["CLASS_MAP"]), "Class map", context)
    style(files.values(), context)
    return files


def load_batch(written: list[Path], context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> None:
    rasters = list(itertools.islice(filter(is_raster, written), MOST_LAYERS + 1))
    if len(rasters) > MOST_LAYERS:
        feedback.pushInfo(f"Only the first {MOST_LAYERS} rasters are opened.")
    for raster in rasters[:MOST_LAYERS]:
        load(raster, raster.stem, context)
    style(map(str, rasters), context)


def is_raster(file: Path) -> bool:
    """Previews, tables and side files are not, though GDAL opens some of them."""
    if file.suffix in (".ovr", ".msk", ".hdr") or not gdal.IdentifyDriverEx(str(file), gdal.OF_RASTER):
        return False
    dataset = gdal.Open(str(file))
    return bool(dataset and dataset.GetMetadataItem("PCRASTER_OUTPUT"))


def load(file: Path, label: str, context: QgsProcessingContext) -> None:
    details = QgsProcessingContext.LayerDetails(label, context.project(), "", QgsProcessingUtils.LayerHint.Raster)
    details.layerSortKey = 1  # above the tool's own outputs, where QGIS is new enough to sort them
    context.addLayerToLoadOnCompletion(str(file), details)


def style(files: Iterable[str], context: QgsProcessingContext) -> None:
    for file in filter(context.willLoadLayerOnCompletion, files):
        context.layerToLoadOnCompletionDetails(file).setPostProcessor(Styler())


def forget(files: Iterable[str], context: QgsProcessingContext) -> None:
    """After a failure, QGIS would complain of the missing layers, or load an earlier run's."""
    layers = context.layersToLoadOnCompletion()
    for file in files:
        layers.pop(file, None)
    context.setLayersToLoadOnCompletion(layers)
