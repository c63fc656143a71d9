"""A QGIS plugin that puts pcraster's commands in the Processing toolbox. See docs/qgis.md."""

from qgis.gui import QgisInterface

from .provider import Plugin


def classFactory(interface: QgisInterface) -> Plugin:
    return Plugin(interface)
