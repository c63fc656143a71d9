"""Keeps credentials out of the parameters that QGIS itself writes to its log and its history."""

from __future__ import annotations

import re
from typing import Dict, List, Union

from qgis.core import QgsMapLayer, QgsProcessingContext, QgsProcessingUtils, QgsProperty

# What a parameter can be given.
Single = Union[None, bool, int, float, str, QgsMapLayer, QgsProperty]
Value = Union[Single, List[Single]]
Values = Dict[str, Value]

SECRETS = [
    (re.compile(r"(://)[^/]*@"), r"\1"),
    (re.compile(r"((?:://|/vsi\w+)[^?]*)\?.*", re.DOTALL), r"\1"),
    (re.compile(r"\|credential:[^|]*"), ""),
    (re.compile(r"(\|option:\w*(?:key|pass|pwd|secret|token|auth|header)\w*=)[^|]*", re.IGNORECASE), r"\1***"),
    (re.compile(r"\b(password=|pwd=)(?:'(?:\\.|[^'])*'|\S+)", re.IGNORECASE), r"\1***"),
]


def redact(text: str) -> str:
    for pattern, kept in SECRETS:
        text = pattern.sub(kept, text)
    return text


def layer_of(value: Single, context: QgsProcessingContext) -> QgsMapLayer | None:
    """Returns the loaded layer that a value is or names. It opens no file."""
    if isinstance(value, str):
        return QgsProcessingUtils.mapLayerFromString(value, context, False)
    return value if isinstance(value, QgsMapLayer) else None


def printable(value: Value, context: QgsProcessingContext) -> str | list[str] | None:
    """Returns a value's sources without their credentials, or None where QGIS's own way of printing it will do.

    That way would try to open a name, such as a large archive's, that is not a layer yet.
    """
    items = value if isinstance(value, list) else [value]
    layers = [layer_of(item, context) for item in items]
    sources = [layer.source() if layer else str(item) for item, layer in zip(items, layers)]
    clean = [redact(source) for source in sources]
    if clean == sources and not any(isinstance(item, str) and not layer for item, layer in zip(items, layers)):
        return None
    return clean if isinstance(value, list) else clean[0]


class Discreet:
    """Mixes into a parameter, and overrides each way in which QGIS prints its value."""

    def valueAsPythonString(self, value: Value, context: QgsProcessingContext) -> str:
        clean = printable(value, context)
        return repr(clean) if clean else super().valueAsPythonString(value, context)  # type: ignore[misc]

    def valueAsJsonObject(self, value: Value, context: QgsProcessingContext) -> Value:
        return printable(value, context) or super().valueAsJsonObject(value, context)  # type: ignore[misc,return-value]

    def valueAsString(self, value: Value, context: QgsProcessingContext) -> tuple[str, bool]:
        clean = printable(value, context)
        if clean:
            return str(clean), isinstance(clean, str)
        return super().valueAsString(value, context)  # type: ignore[misc]

    def valueAsStringList(self, value: Value, context: QgsProcessingContext) -> tuple[list[str], bool]:
        clean = printable(value if isinstance(value, list) else [value], context)
        return (list(clean), True) if clean else super().valueAsStringList(value, context)  # type: ignore[misc]
