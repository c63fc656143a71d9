"""A field of a tool's form for each kind of flag and argument: its parameters, and its values for the program."""

from __future__ import annotations

import html
import re
import textwrap

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition as Parameter,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterMapLayer,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
    QgsProcessingParameterVectorDestination,
    QgsProcessingParameterVectorLayer,
    QgsProperty,
)

from .credentials import Discreet, Single, Value, Values
from .definitions import Command, Setting
from .sources import Sources

SourceType = QgsProcessing.SourceType

RASTERS = {"scene", "raster", "classes"}
FILE_FILTERS = {
    "statistics": "Statistics (*.json)",
    "signatures": "Signatures (*.json);;ArcGIS signatures (*.gsg)",
    "table": "Tables (*.csv)",
    "text": "Text (*.txt)",
    "report": "HTML files (*.html);;Tables (*.csv);;Text (*.txt);;Plots (*.png);;Vector plots (*.svg)",
    "picture": "Pictures (*.png)",
}
# For the names that say too little in a form. Any other is its own label.
LABELS = {
    "IN": "Input",
    "FILE": "Input",
    "PC": "Components",
    "PART": "Parts",
    "SCENE": "Scenes",
    "MAP": "Class map",
    "LATER": "Later class map",
    "OUT": "Output",
    "bbox": "Extent",
    "co": "Creation options",
    "from": "List of scenes",
    "out-dir": "Output folder",
    "stats": "Statistics",
    "components": "Components to keep",
    "pick": "Components to pick",
    "classes": "Classes to find",
    "points": "Points in each class",
    "field": "Attribute with the class",
}


class Form:
    """What the user gave to one run."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        values: Values,
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> None:
        self.algorithm, self.values, self.context = algorithm, values, context
        self.sources = Sources(context, feedback)

    def text(self, name: str) -> str:
        return self.algorithm.parameterAsString(self.values, name, self.context).strip()

    def items(self, name: str) -> list[Single]:
        value = self.values.get(name)
        items = value if isinstance(value, list) else [value]
        expressions = self.context.expressionContext()
        items = [item.value(expressions)[0] if isinstance(item, QgsProperty) else item for item in items]
        return [item for item in items if item or item == 0]


class Field:
    """Text, which the program checks. A flag that repeats has a line for each use."""

    def __init__(self, setting: Setting, name: str) -> None:
        self.setting, self.name = setting, name
        self.optional = not setting.required
        self.label = LABELS.get(setting.name, setting.name.replace("-", " ").capitalize())

    def parameter(self) -> Parameter:
        # The flags that describe a mask repeat with the masks, of which the form has one.
        lines = self.setting.repeats and not self.setting.name.startswith("mask-")
        label = self.label + (f", one {self.setting.value} on each line" if lines else self.default())
        return TextParameter(self.name, label, multiLine=lines, optional=self.optional)

    def default(self) -> str:
        """Returns the default for the label, unless that would widen the form."""
        return f" (default: {self.setting.default})" if 0 < len(self.setting.default) <= 24 else ""

    def parameters(self) -> list[Parameter]:
        return [self.described(self.parameter())]

    def described(self, parameter: Parameter) -> Parameter:
        default = f" Default: {self.setting.default}." if self.setting.default else ""
        flag = f" (--{self.setting.name})" if self.setting.is_flag else ""
        parameter.setHelp(html.escape(self.setting.help + default + flag, quote=False))
        return parameter if self.setting.common or parameter.isDestination() else advanced(parameter)

    def values(self, form: Form) -> list[str]:
        return [line.strip() for line in form.text(self.name).splitlines() if line.strip()]

    def words(self, values: list[str]) -> list[str]:
        """Spells a flag's values for the command line."""
        return [f"--{self.setting.name}={value}" for value in values]


class Toggle(Field):
    def parameter(self) -> Parameter:
        first_sentence = re.split(r"\.(?: |$)", self.setting.help)[0]
        return QgsProcessingParameterBoolean(self.name, textwrap.fill(first_sentence, 60), defaultValue=False)

    def values(self, form: Form) -> list[str]:
        return ["on"] if form.algorithm.parameterAsBoolean(form.values, self.name, form.context) else []

    def words(self, values: list[str]) -> list[str]:
        return [f"--{self.setting.name}"] if values else []


class Integer(Field):
    def parameter(self) -> Parameter:
        return QgsProcessingParameterNumber(self.name, self.label + self.default(), optional=self.optional, minValue=0)

    def values(self, form: Form) -> list[str]:
        return [re.sub(r"\.0*$", "", text) for text in super().values(form)]


class Choice(Field):
    def parameter(self) -> Parameter:
        choices, default = list(self.setting.choices), self.setting.default
        if default in choices:
            return QgsProcessingParameterEnum(
                self.name, self.label, choices, defaultValue=default, usesStaticStrings=True
            )
        return QgsProcessingParameterEnum(
            self.name, self.label + self.default(), choices, optional=True, usesStaticStrings=True
        )

    def values(self, form: Form) -> list[str]:
        # The default is left out, since a flag such as --rule is an error where it has nothing to do.
        return [str(item) for item in form.items(self.name) if item != self.setting.default]


class Extent(Field):
    def parameter(self) -> Parameter:
        return QgsProcessingParameterExtent(self.name, self.label, optional=True)

    def values(self, form: Form) -> list[str]:
        box = form.algorithm.parameterAsExtent(form.values, self.name, form.context)
        if box.isNull():
            return []
        values = [f"{box.xMinimum()},{box.yMinimum()},{box.xMaximum()},{box.yMaximum()}"]
        crs = form.algorithm.parameterAsExtentCrs(form.values, self.name, form.context)
        if crs.authid().startswith("EPSG:"):
            values.append(crs.authid())
        elif crs.isValid():
            values.append(crs.toWkt(QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED_GDAL))
        return values

    def words(self, values: list[str]) -> list[str]:
        return [f"--{flag}={value}" for flag, value in zip(("bbox", "bbox-crs"), values)]


class Input(Field):
    """Layers or files."""

    def parameter(self) -> Parameter:
        holds, label = set(self.setting.holds), self.label + self.default()
        if "vector" in holds:
            kinds = [SourceType.TypeVectorAnyGeometry, SourceType.TypeRaster]
            return LayerParameter(self.name, label, optional=self.optional, types=kinds)
        if self.setting.repeats:
            kind = SourceType.TypeRaster if holds & RASTERS else SourceType.TypeFile
            return ListParameter(self.name, label, kind, optional=self.optional)
        if holds & RASTERS:
            return RasterParameter(self.name, label, optional=self.optional)
        if self.setting.kind == "folder":
            return folder_parameter(self.name, label)
        filters = ";;".join([*file_filters(self.setting), "All files (*.*)"])
        return FileParameter(self.name, label, optional=self.optional, fileFilter=filters)

    def items(self, form: Form) -> list[Single]:
        return form.items(self.name)

    def mistake(self, form: Form) -> str:
        return f"{self.label} is missing." if self.setting.required and not self.items(form) else ""

    def values(self, form: Form) -> list[str]:
        return [form.sources.name(item) for item in self.items(form)]


class EitherInput(Input):
    """An input of two kinds that no one parameter of QGIS's offers, so that it has a second one."""

    def __init__(self, setting: Setting, name: str) -> None:
        super().__init__(setting, name)
        self.optional = True

    def second(self) -> Parameter:
        raise NotImplementedError

    def parameters(self) -> list[Parameter]:
        return [self.described(self.parameter()), self.described(self.second())]

    def items(self, form: Form) -> list[Single]:
        return form.items(self.name) + form.items(self.second().name())

    def mistake(self, form: Form) -> str:
        if len(self.items(form)) > 1 and not self.setting.repeats:
            return f"{self.label} has two fields: fill in one, not both."
        return super().mistake(form)


class InputOrFolder(EitherInput):
    def parameter(self) -> Parameter:
        parameter = super().parameter()
        if "scene" in self.setting.holds:
            kinds = "layers, or products' files" if self.setting.repeats else "a layer, or a product's file"
            parameter.setDescription(f"{self.label}: {kinds}")
        return parameter

    def second(self) -> Parameter:
        return folder_parameter(self.name + "_FOLDER", f"{self.label}: or a folder")


class FeaturesOrRaster(EitherInput):
    """QGIS crashes if it is to list the attributes of a layer that turns out to be a raster."""

    def parameter(self) -> Parameter:
        return VectorParameter(
            self.name, f"{self.label}: points or polygons", [SourceType.TypeVectorAnyGeometry], optional=True
        )

    def second(self) -> Parameter:
        return RasterParameter(self.name + "_RASTER", f"{self.label}: or a class raster", optional=True)


class Attribute(Field):
    """An attribute of the features in the field before it."""

    def __init__(self, setting: Setting, name: str, parent: str) -> None:
        super().__init__(setting, name)
        self.parent = parent

    def parameter(self) -> Parameter:
        return QgsProcessingParameterField(self.name, self.label, parentLayerParameterName=self.parent, optional=True)


class Output(Field):
    def __init__(self, setting: Setting, name: str) -> None:
        super().__init__(setting, name)
        # The label also names the layer.
        if subject := re.match(r"(?:The|A) (?:raster of |vector file of )?(.*?) to write", setting.help):
            self.label = subject[1].capitalize()
        self.is_layer = setting.holds[0] in RASTERS | {"vector"}

    def parameter(self) -> Parameter:
        content = self.setting.holds[0]
        keys = {"optional": self.optional, "createByDefault": not self.optional or content == "report"}
        if content in RASTERS:
            return QgsProcessingParameterRasterDestination(self.name, self.label, **keys)
        if content == "vector":
            return QgsProcessingParameterVectorDestination(self.name, self.label, **keys)
        if content == "folder":
            return QgsProcessingParameterFolderDestination(self.name, self.label, **keys)
        return QgsProcessingParameterFileDestination(
            self.name, self.label, ";;".join(file_filters(self.setting)), **keys
        )

    def values(self, form: Form) -> list[str]:
        if self.optional and not form.values.get(self.name):
            return []
        resolve = form.algorithm.parameterAsOutputLayer if self.is_layer else form.algorithm.parameterAsFileOutput
        return [resolve(form.values, self.name, form.context)]


KINDS = {"toggle": Toggle, "integer": Integer, "choice": Choice, "input": Input, "folder": Input, "output": Output}


def fields_of(command: Command) -> list[Field]:
    """Returns a command's fields in the order of its command line."""
    fields: list[Field] = []
    for flag in command.flags:
        name = flag.name.upper().replace("-", "_")
        # A batch replaces its own files anyway, and --overwrite would make it replace others too.
        is_ours = flag.group == "Messages" or (flag.name == "overwrite" and not command.is_batch())
        if flag.name == "field" and "vector" in fields[-1].setting.holds:
            features = fields.pop()
            fields += [FeaturesOrRaster(features.setting, features.name), Attribute(flag, name, features.name)]
        elif not is_ours and flag.name != "bbox-crs":
            fields.append(field_of(flag, name))
    for argument in command.arguments:
        name = argument.name if argument.name in ("BEFORE", "AFTER", "LATER") else argument.kind.upper()
        fields.append(field_of(argument, name))
    return fields


def field_of(setting: Setting, name: str) -> Field:
    """A kind that is new to the plugin is text."""
    if setting.name == "bbox":
        return Extent(setting, name)
    if setting.kind == "input" and {"scene", "folder"} & set(setting.holds):
        return InputOrFolder(setting, name)
    return KINDS.get(setting.kind, Field)(setting, name)


def advanced(parameter: Parameter) -> Parameter:
    parameter.setFlags(parameter.flags() | Parameter.Flag.FlagAdvanced)
    return parameter


def file_filters(setting: Setting) -> list[str]:
    return [FILE_FILTERS[content] for content in setting.holds if content in FILE_FILTERS]


def folder_parameter(name: str, label: str) -> Parameter:
    return FileParameter(name, label, QgsProcessingParameterFile.Behavior.Folder, optional=True)


class Unopened(Discreet):
    """Mixes into a parameter of inputs, which QGIS would otherwise refuse unless it could open them as layers."""

    def checkValueIsAcceptable(self, value: Value, context: QgsProcessingContext | None = None) -> bool:
        return bool(value) or bool(self.flags() & Parameter.Flag.FlagOptional)  # type: ignore[attr-defined]


class TextParameter(Discreet, QgsProcessingParameterString):
    pass


class FileParameter(Unopened, QgsProcessingParameterFile):
    pass


class RasterParameter(Unopened, QgsProcessingParameterRasterLayer):
    pass


class VectorParameter(Unopened, QgsProcessingParameterVectorLayer):
    pass


class LayerParameter(Unopened, QgsProcessingParameterMapLayer):
    pass


class ListParameter(Unopened, QgsProcessingParameterMultipleLayers):
    pass
