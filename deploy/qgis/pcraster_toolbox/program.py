"""Finds the program, and runs it with its progress and messages going to QGIS."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Iterable

from qgis.core import QgsProcessingException, QgsProcessingFeedback

# A QGIS that was started from a menu lacks what the shell adds to the PATH.
USUAL_FOLDERS = ["/usr/local/bin", "/opt/homebrew/bin", "~/.local/bin", "~/go/bin"]


def find(setting: str | None) -> str:
    name = setting or os.environ.get("PCRASTER") or "pcraster"
    folders = os.get_exec_path() + [os.path.expanduser(folder) for folder in USUAL_FOLDERS]
    path = shutil.which(os.path.expanduser(name), path=os.pathsep.join(folders))
    if path is None:
        raise QgsProcessingException(f"The program {name} was not found")
    return os.path.abspath(path)


def run(arguments: list[str], variables: dict[str, str], feedback: QgsProcessingFeedback) -> None:
    """Runs the program without a shell. It takes credentials out of all that it prints."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as printed:
        try:
            process = subprocess.Popen(
                arguments,
                env={**os.environ, **variables},
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise QgsProcessingException(f"pcraster did not start: {error}") from None
        with process, ThreadPoolExecutor(1) as pool:
            pool.submit(stop_if_cancelled, process, feedback)
            error_lines = relay(process.stderr or [], feedback)
        printed.seek(0)
        if summary := printed.read():
            # The log is HTML, in which the runs of spaces that align a table would shrink to one.
            feedback.pushConsoleInfo(re.sub(r" (?= )", "\N{NO-BREAK SPACE}", summary))
    if process.returncode != 0 and feedback.isCanceled():
        raise QgsProcessingException("Cancelled. No unfinished file is left.")
    if process.returncode != 0:
        raise QgsProcessingException("\n".join(error_lines) or f"pcraster ended with code {process.returncode}")


def stop_if_cancelled(process: subprocess.Popen[str], feedback: QgsProcessingFeedback) -> None:
    while not feedback.isCanceled():
        try:
            process.wait(timeout=0.1)
            return
        except subprocess.TimeoutExpired:
            pass
    process.terminate()  # only once: a second signal would skip the cleaning up


def relay(lines: Iterable[str], feedback: QgsProcessingFeedback) -> list[str]:
    """Passes on the program's messages as they come, and returns those of its error, which is the last."""
    error_lines: list[str] = []
    stage = ""
    for line in map(str.rstrip, lines):
        if progress := re.fullmatch(r"progress: (\d+)% (.*)", line):
            if progress[2] != stage:
                stage = progress[2]
                feedback.setProgressText(stage)
            feedback.setProgress(int(progress[1]))
        elif error_lines or line.startswith("pcraster: "):
            error_lines.append(line)
        elif line.startswith(("warning: ", "failed: ")):
            feedback.pushWarning(line)
        else:
            feedback.pushInfo(line)
    return error_lines
