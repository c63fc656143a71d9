"""Turns QGIS's layers into names that the program can open."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path, PurePosixPath

from osgeo import gdal
from qgis.core import (
    QgsFields,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingUtils,
    QgsRasterLayer,
    QgsVectorLayer,
)

from .credentials import Single, layer_of, redact

# QGIS appends GDAL's open options to a source, and the keys of a cloud store.
SUFFIX = re.compile(r"\|(option|credential):([^|]*)")


class Sources:
    """Names the inputs of one run, and gathers the environment variables that they need."""

    def __init__(self, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> None:
        self.context, self.feedback = context, feedback
        self.variables: dict[str, str] = {}

    def name(self, value: Single) -> str:
        """Text that names no layer, such as a product's, goes to the program unopened."""
        layer = layer_of(value, self.context)
        if layer is None:
            return self.plain_name(str(value))
        if isinstance(layer, QgsVectorLayer):
            return self.vector_name(layer)
        if not isinstance(layer, QgsRasterLayer) or layer.providerType() != "gdal":
            raise QgsProcessingException(f"{redact(layer.name())} is not a raster file; export it first")
        # This form of the source has the password of any authentication that the layer was given.
        return self.plain_name(layer.dataProvider().dataSourceUri(True) if layer.isValid() else layer.source())

    def plain_name(self, source: str) -> str:
        options = []
        for kind, setting in SUFFIX.findall(source):
            key, _, value = setting.partition("=")
            if kind == "option":
                options.append(setting)
            elif self.variables.setdefault(key, value) != value:
                raise QgsProcessingException(f"the layers of one run must have the same {key}")
        name = SUFFIX.sub("", source)
        return opened_with(name, options) if options else name

    def vector_name(self, layer: QgsVectorLayer) -> str:
        """Exports a layer that is more or less than its file: a scratch layer, or one filtered, edited or joined."""
        fields = layer.fields()
        own_fields = all(fields.fieldOrigin(i) == QgsFields.FieldOrigin.OriginProvider for i in range(len(fields)))
        whole_file = layer.providerType() == "ogr" and re.fullmatch(r"[^|]*(\|layername=[^|]*)?", layer.source())
        if whole_file and own_fields and not layer.isModified() and layer.crs() == layer.dataProvider().crs():
            return layer.source()
        stem = re.sub(r"\W+", "_", redact(layer.name()))
        return QgsProcessingUtils.convertToCompatibleFormat(layer, False, stem, [], "gpkg", self.context, self.feedback)


def opened_with(name: str, options: list[str]) -> str:
    """Returns a VRT that opens a raster with those options, in QGIS's private temporary folder."""
    try:
        dataset = gdal.OpenEx(name, gdal.OF_RASTER, open_options=options)
    except RuntimeError:  # if another plugin has turned GDAL's exceptions on. Their text may hold credentials
        dataset = None
    if dataset is None:
        raise QgsProcessingException(f"cannot open {redact(name)} with its open options")
    text = gdal.GetDriverByName("VRT").CreateCopy("", dataset).GetMetadata("xml:VRT")[0]

    # The same raster gets the same file, by which a batch knows what it has done.
    folder = Path(QgsProcessingUtils.tempFolder(), hashlib.sha256(text.encode()).hexdigest()[:16])
    path = folder / (re.sub(r"[^\w .-]+", "_", PurePosixPath(redact(name)).stem) + ".vrt")
    if not path.exists():
        folder.mkdir(mode=0o700, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return str(path)
