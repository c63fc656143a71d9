"""One command as a tool of the Processing toolbox."""

from __future__ import annotations

import html
import shlex

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingParameterBoolean,
)
from qgis.PyQt.QtGui import QIcon

from . import program, results
from .credentials import Values, redact
from .definitions import Command
from .fields import Field, Form, Input, Output, TextParameter, advanced, fields_of
from .results import Files


class Tool(QgsProcessingAlgorithm):
    """QGIS makes a new instance for each run."""

    def __init__(self, path: str, command: Command) -> None:
        super().__init__()
        self.path, self.command = path, command
        self.fields = fields_of(command)
        self.outputs = [field for field in self.fields if isinstance(field, Output)]
        self.given: dict[str, list[str]] = {}  # each field's values
        self.extra: list[str] = []
        self.variables: dict[str, str] = {}
        self.refusal: QgsProcessingException | None = None

    def createInstance(self) -> Tool:
        return Tool(self.path, self.command)

    def name(self) -> str:
        return self.command.id

    def displayName(self) -> str:
        return self.command.title

    def group(self) -> str:
        return self.command.group

    def groupId(self) -> str:
        return self.command.group.lower().replace(" ", "_")

    def icon(self) -> QIcon:
        return self.provider().icon()

    def tags(self) -> list[str]:
        """Lets the toolbox's search find a tool by a method, such as mnf or forest."""
        return self.command.words + [choice for flag in self.command.flags if flag.common for choice in flag.choices]

    def shortHelpString(self) -> str:
        shown = [field for field in self.in_form_order() if field.setting.common]
        paragraphs = [html.escape(self.command.help)]
        paragraphs += [f"<b>{html.escape(field.label)}</b>: {html.escape(field.setting.help)}" for field in shown]
        line = " ".join(["pcraster", *self.command.words])
        return "\n".join([*paragraphs, f"Point at any other field for its help. This tool runs <code>{line}</code>."])

    def in_form_order(self) -> list[Field]:
        """Outputs come last. Among them and among the rest, the arguments come first."""
        return sorted(self.fields, key=lambda field: (isinstance(field, Output), field.setting.is_flag))

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        for field in self.in_form_order():
            for parameter in field.parameters():
                self.addParameter(parameter)
        if self.command.is_batch():
            self.addParameter(
                QgsProcessingParameterBoolean("LOAD", f"Open the new rasters, up to {results.MOST_LAYERS}", True)
            )
        self.addParameter(advanced(TextParameter("EXTRA", "Further flags, as on the command line", optional=True)))
        for output in results.side_outputs(self.command):
            self.addOutput(output)

    def validateInputCrs(self, parameters: Values, context: QgsProcessingContext) -> bool:
        return True  # the program reprojects

    def checkParameterValues(self, parameters: Values, context: QgsProcessingContext) -> tuple[bool, str]:
        form = Form(self, parameters, context, QgsProcessingFeedback())
        for field in self.fields:
            if isinstance(field, Input) and (mistake := field.mistake(form)):
                return False, mistake
        return super().checkParameterValues(parameters, context)

    def prepareAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        """Reads the layers, which is safe only here, on QGIS's main thread."""
        form = Form(self, parameters, context, feedback)
        try:
            self.given = {field.name: field.values(form) for field in self.fields if field not in self.outputs}
            self.extra = shlex.split(form.text("EXTRA"))
        except ValueError as error:
            self.refusal = QgsProcessingException(f"further flags: {error}")
        except QgsProcessingException as error:
            self.refusal = error  # raised here, its text would not reach a script
        self.variables = form.sources.variables
        return True

    def processAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Files:
        if self.refusal:
            raise self.refusal
        form = Form(self, parameters, context, feedback)
        self.given.update({field.name: field.values(form) for field in self.outputs})
        files = {field.name: file for field in self.outputs for file in self.given[field.name]}
        earlier = results.versions(results.unnamed_files(files))
        arguments = self.arguments()
        feedback.pushCommandInfo(shlex.join(["pcraster", *map(redact, arguments)]))
        try:
            program.run([self.path, *arguments], self.variables, feedback)
        except QgsProcessingException:
            results.forget(files.values(), context)
            raise
        written = sorted(file for file, _ in results.versions(results.unnamed_files(files)) - earlier)
        if not self.command.is_batch():
            return results.load_outputs(files, written, context)
        if self.parameterAsBoolean(parameters, "LOAD", context):
            results.load_batch(written, context, feedback)
        return files

    def arguments(self) -> list[str]:
        flags = [word for field in self.fields if field.setting.is_flag for word in field.words(self.given[field.name])]
        files = [file for field in self.fields if not field.setting.is_flag for file in self.given[field.name]]
        # QGIS's file dialog has asked already before it names a file that exists.
        ours = ["progress"] if self.command.is_batch() else ["progress", "overwrite"]
        flags += [
            f"--{name}" for name in ours if self.command.has_flag(name, "toggle") and f"--{name}" not in self.extra
        ]
        return [*self.command.words, *flags, *self.extra, "--", *files]
