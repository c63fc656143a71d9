"""The program's commands, as `pcraster definitions` prints them."""

from __future__ import annotations

import dataclasses
import json
import re
import subprocess
from dataclasses import dataclass
from typing import Iterator, Sequence

from qgis.core import QgsProcessingException


@dataclass(frozen=True)
class Setting:
    """A flag or an argument of a command."""

    name: str
    kind: str
    help: str
    is_flag: bool
    group: str = ""
    value: str = ""  # the word that stands for it in the help
    holds: Sequence[str] = ()
    choices: Sequence[str] = ()
    default: str = ""  # in words
    repeats: bool = False
    required: bool = False
    common: bool = False


@dataclass(frozen=True)
class Command:
    id: str
    words: list[str]
    title: str
    group: str
    help: str
    arguments: list[Setting]
    flags: list[Setting]

    def has_flag(self, name: str, kind: str) -> bool:
        return any((flag.name, flag.kind) == (name, kind) for flag in self.flags)

    def is_batch(self) -> bool:
        return self.has_flag("out-dir", "output")


def read(program: str) -> list[Command]:
    """Returns the commands that take files."""
    try:
        done = subprocess.run(
            [program, "definitions"], stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=60
        )
        listed = json.loads(done.stdout)["commands"]
    except (OSError, subprocess.SubprocessError, ValueError):
        raise QgsProcessingException(f"{program} does not run, or is not pcraster 0.2.0 or later") from None

    known = {field.name for field in dataclasses.fields(Setting)}
    commands: list[Command] = []
    for entry in listed:
        arguments, flags = [], []
        for item in entry.get("arguments", []):
            keys = {key: item[key] for key in known & item.keys()}
            arguments.append(Setting(**keys, is_flag=False, required=not item.get("optional"), common=True))
        for item in entry.get("flags", []):
            flags.append(Setting(**{key: item[key] for key in known & item.keys()}, is_flag=True))
        if any(argument.holds for argument in arguments):
            words = entry.get("name", "").split()
            text = for_a_form(f"{entry['summary']} {entry.get('details', '')}")
            name = "_".join(words) or "components"
            commands += variants(Command(name, words, entry["title"], entry["group"], text, arguments, flags))
    return commands


def for_a_form(text: str) -> str:
    """Rewords what only makes sense on a command line."""
    text = re.sub(r" Flags [^.]*\.", "", text)
    return re.sub(r"\b(IN|MAP)\b", "the input", re.sub(r"\bOUT\b", "the output", text))


def variants(command: Command) -> Iterator[Command]:
    """A tool's output is a raster or a vector layer, so a command that can write either makes two tools."""
    yield command
    *inputs, last = command.arguments
    if last.kind == "output" and "vector" in last.holds[1:]:
        polygons = dataclasses.replace(last, holds=["vector"], help="The polygons to write.")
        title = command.title + ", as polygons"
        yield dataclasses.replace(command, id=command.id + "_polygons", title=title, arguments=[*inputs, polygons])
