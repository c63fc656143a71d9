"""The toolbox's group of tools, which it makes anew from the program each time that QGIS starts."""

from __future__ import annotations

from pathlib import Path

from processing.core.ProcessingConfig import ProcessingConfig, Setting
from qgis.core import Qgis, QgsApplication, QgsMessageLog, QgsProcessingException, QgsProcessingProvider
from qgis.gui import QgisInterface
from qgis.PyQt.QtGui import QIcon

from . import definitions, program
from .tool import Tool

PROGRAM_SETTING = "PCRASTER_TOOLBOX_PROGRAM"


class Provider(QgsProcessingProvider):
    def __init__(self) -> None:
        super().__init__()
        self.problem = ""  # why there are no tools

    def id(self) -> str:
        return "pcraster_toolbox"  # the unrelated PCRaster has a plugin too

    def name(self) -> str:
        return "pcraster"

    def svgIconPath(self) -> str:
        return str(Path(__file__).with_name("icon.svg"))

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def supportsNonFileBasedOutput(self) -> bool:
        return False

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff", "img", "dat", "bil", "bip", "bsq", "nc", "jp2", "png", "jpg"]

    def defaultRasterFileExtension(self) -> str:
        return "tif"

    def defaultVectorFileExtension(self, hasGeometry: bool = True) -> str:
        return "gpkg"

    def load(self) -> bool:
        ProcessingConfig.settingIcons[self.name()] = self.icon()
        label = "The pcraster program, if it is not found by itself"
        ProcessingConfig.addSetting(Setting(self.name(), PROGRAM_SETTING, label, "", valuetype=Setting.FILE))
        ProcessingConfig.readSettings()
        self.refreshAlgorithms()
        return True

    def unload(self) -> None:
        ProcessingConfig.removeSetting(PROGRAM_SETTING)

    def loadAlgorithms(self) -> None:
        self.problem = ""
        try:
            path = program.find(ProcessingConfig.getSetting(PROGRAM_SETTING))
            commands = definitions.read(path)
        except QgsProcessingException as error:
            self.problem = f"{error}. Name it under Settings → Options → Processing → Providers → pcraster."
            QgsMessageLog.logMessage(self.problem, "pcraster", Qgis.MessageLevel.Warning)
            return
        for command in commands:
            self.addAlgorithm(Tool(path, command))


class Plugin:
    """What QGIS calls. qgis_process has no interface, and calls only initProcessing."""

    def __init__(self, interface: QgisInterface | None) -> None:
        self.interface = interface
        self.provider = Provider()

    def initProcessing(self) -> None:
        QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()
        if self.interface and self.provider.problem:
            self.interface.messageBar().pushWarning("pcraster", self.provider.problem)

    def unload(self) -> None:
        QgsApplication.processingRegistry().removeProvider(self.provider)
