"""Installs the plugin in a new profile, starts QGIS offscreen, and runs the tests beside this file.

Usage: run.py PROGRAM MAKESCENE PLUGIN.zip FOLDER [PATTERN...]
"""

import os
import subprocess
import sys
import unittest
import zipfile
from pathlib import Path

import qgis.utils
from qgis.core import Qgis, QgsApplication

HERE = Path(__file__).resolve().parent


def start_qgis(profile: Path, plugin: Path) -> QgsApplication:
    application = QgsApplication([], True, str(profile))
    application.initQgis()
    plugins = profile / "python" / "plugins"
    zipfile.ZipFile(plugin).extractall(plugins)
    qgis.utils.plugin_paths = [str(plugins)]
    sys.path += [str(plugins), os.path.join(QgsApplication.pkgDataPath(), "python", "plugins")]

    from processing.core.Processing import Processing

    Processing.initialize()
    qgis.utils.updateAvailablePlugins()
    if not qgis.utils.loadPlugin(plugin.stem) or not qgis.utils.startProcessingPlugin(plugin.stem):
        sys.exit("the plugin did not start")
    return application


def main() -> None:
    program, makescene, plugin, folder = (Path(argument).resolve() for argument in sys.argv[1:5])
    folder.mkdir(parents=True)
    os.chdir(folder)
    os.environ.update(
        PCRASTER=str(program),
        QT_QPA_PLATFORM="offscreen",
        PROJ_NETWORK="OFF",
        QGIS_CUSTOM_CONFIG_PATH=str(folder / "profile"),
        XDG_CONFIG_HOME=str(folder / "profile"),
    )
    # Without these, GDAL would look for a cloud's keys on the network.
    os.environ.update(
        AWS_S3_ENDPOINT="127.0.0.1:1",
        AWS_HTTPS="NO",
        AWS_VIRTUAL_HOSTING="FALSE",
        AWS_ACCESS_KEY_ID="unused",
        AWS_SECRET_ACCESS_KEY="unused",
    )
    for name, seed in (("scene.tif", "3"), ("other.tif", "4")):
        subprocess.run([makescene, "-width", "360", "-height", "240", "-seed", seed, name], check=True)
    _application = start_qgis(folder / "profile", plugin)

    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{pattern}*" for pattern in sys.argv[5:]] or None
    result = unittest.TextTestRunner(verbosity=2, warnings="ignore").run(loader.discover(str(HERE)))
    print(f"QGIS {Qgis.version()}. The pictures are in {folder}/pictures.", flush=True)
    # QGIS 3.22 crashes in Python's teardown once Processing is loaded.
    os._exit(0 if result.wasSuccessful() and result.testsRun else 1)


if __name__ == "__main__":
    main()
