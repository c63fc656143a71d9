"""Every tool must write and print what its command does when it is typed by hand."""

from __future__ import annotations

import json
import os
from pathlib import Path
from unittest import mock

import processing
from harness import OTHER, SCENE, Case, Log, Values, command, read, run
from numpy.testing import assert_array_equal
from osgeo import ogr
from qgis.core import (
    QgsApplication,
    QgsProcessingException,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
)
from qgis.core import QgsProcessingModelChildParameterSource as Source

GIVEN = Path("given").resolve()
PC, STATS, MAP, SIGNATURES = (
    str(GIVEN / f"pc.{end}") for end in ("tif", "stats.json", "classes.tif", "signatures.json")
)
OTHER_STATS, OTHER_MAP, POINTS = (
    str(GIVEN / name) for name in ("other.stats.json", "other.classes.tif", "points.gpkg")
)

# A tool's values, and its command line. In both, ./ is the folder for the outputs.
CASES: dict[str, tuple[Values, str]] = {
    "components": (
        {
            "INPUT": [SCENE],
            "BANDS": "1-5",
            "COMPONENTS": "3",
            "MATRIX": "correlation",
            "METHOD": "pca",
            "WHITEN": True,
            "INDEX": "ndvi\nratio=b4/b3\n",
            "SEED": 0,
            "SAMPLE": 20000.0,
            "CLASSES": "4",
            "RULE": "angle",
            "TYPE": "int16",
            "BBOX": "300300,306000,5895000,5899700 [EPSG:32633]",
            "EXTRA": "--co 'COMPRESS=DEFLATE'",
            "OUTPUT": "./o.tif",
            "REPORT": "./r.csv",
            "PREVIEW": "./p.png",
            "LEGEND": "./l.csv",
        },
        "--bands 1-5 --components 3 --matrix correlation --whiten --index ndvi --index ratio=b4/b3"
        " --sample 20000 --classes 4"
        " --rule angle --type int16 --bbox 300300,5895000,306000,5899700 --bbox-crs EPSG:32633 --co COMPRESS=DEFLATE"
        " --report r.csv --preview p.png --legend l.csv {SCENE} o.tif",
    ),
    "fit": (
        {"INPUT": [SCENE, OTHER], "METHOD": "mnf", "OUTPUT": "./o.json"},
        "fit --method mnf {SCENE} {OTHER} o.json",
    ),
    "apply": (
        {"INPUT": [OTHER], "STATS": STATS, "PICK": "2", "OUTPUT": "./o.tif"},
        "apply --stats {STATS} --pick 2 {OTHER} o.tif",
    ),
    "inverse": ({"INPUT": [PC], "PICK": "1-2", "OUTPUT": "./o.tif"}, "inverse --pick 1-2 {PC} o.tif"),
    "merge": ({"INPUT": [STATS, OTHER_STATS], "OUTPUT": "./o.json"}, "merge {STATS} {OTHER_STATS} o.json"),
    "info": ({"INPUT": [SCENE], "WINDOW": "1,2,30,40"}, "info --window 1,2,30,40 {SCENE}"),
    "report": (
        {"INPUT": STATS, "SIGNATURES": SIGNATURES, "OUTPUT": "./o.txt"},
        "report --signatures {SIGNATURES} {STATS} o.txt",
    ),
    "stretch": (
        {"INPUT": [SCENE], "BANDS": "6,4,2", "CLIP": 0.5, "OUTPUT": "./o.tif"},
        "stretch --bands 6,4,2 --clip 0.5 {SCENE} o.tif",
    ),
    "cluster": (
        {"INPUT": [PC], "CLASSES": "4", "MASK": MAP, "MASK_VALUES": "2", "CONFIDENCE": "./c.tif", "OUTPUT": "./o.tif"},
        "cluster --classes 4 --mask {MAP} --mask-values 2 --confidence c.tif {PC} o.tif",
    ),
    "signatures_create": (
        {"INPUT": [SCENE], "TRAINING": POINTS, "FIELD": "name", "MODEL": "forest", "OUTPUT": "./o.json"},
        "signatures create --training {POINTS} --field name --model forest {SCENE} o.json",
    ),
    "signatures_edit": (
        {"INPUT": SIGNATURES, "MERGE": "1,2", "NAME": "1=Open water\n3=Wald & Wiese", "OUTPUT": "./o.json"},
        "signatures edit --merge 1,2 --name '1=Open water' --name '3=Wald & Wiese' {SIGNATURES} o.json",
    ),
    "signatures_show": ({"INPUT": SIGNATURES, "MEANS_ONLY": True}, "signatures show --means-only {SIGNATURES}"),
    "classify": (
        {"INPUT": [PC], "SIGNATURES": SIGNATURES, "PRIORS": "sample", "PROBABILITY": "./p.tif", "OUTPUT": "./o.tif"},
        "classify --signatures {SIGNATURES} --priors sample --probability p.tif {PC} o.tif",
    ),
    "profile": ({"INPUT": [PC], "RADII": "2", "OUTPUT": "./o.tif"}, "profile --radii 2 {PC} o.tif"),
    "classes_edit": (
        {"INPUT": MAP, "LABEL_FROM_RASTER": OTHER_MAP, "MAJORITY": 3, "OUTPUT": "./o.tif"},
        "classes edit --label-from {OTHER_MAP} --majority 3 {MAP} o.tif",
    ),
    "classes_edit_polygons": (
        {"INPUT": MAP, "MIN_AREA": "5ha", "OUTPUT": "./o.gpkg"},
        "classes edit --min-area 5ha {MAP} o.gpkg",
    ),
    "classes_show": ({"INPUT": MAP, "LATER": OTHER_MAP}, "classes show {MAP} {OTHER_MAP}"),
    "classes_sample": (
        {"INPUT": MAP, "POINTS": 7, "SEED": 2, "OUTPUT": "./o.gpkg"},
        "classes sample --points 7 --seed 2 {MAP} o.gpkg",
    ),
    "classes_assess": (
        {"INPUT": OTHER_MAP, "REFERENCE": POINTS, "FIELD": "class"},
        "classes assess --reference {POINTS} --field class {OTHER_MAP}",
    ),
    "anomaly": (
        {"INPUT": [SCENE], "SCORE": "residual", "COMPONENTS": "2", "OUTPUT": "./o.tif"},
        "anomaly --score residual --components 2 {SCENE} o.tif",
    ),
    "change": (
        {"BEFORE": SCENE, "AFTER": OTHER, "THRESHOLD": "4.5", "MAGNITUDE": "./m.tif", "OUTPUT": "./o.tif"},
        "change --threshold 4.5 --magnitude m.tif {SCENE} {OTHER} o.tif",
    ),
    "batch": (
        {"INPUT": [SCENE, OTHER], "BASIS": "shared", "CLASSES": "3", "CONFIDENCE": "sure.tif", "OUT_DIR": "./out"},
        "batch --basis shared --classes 3 --confidence sure.tif --out-dir out {SCENE} {OTHER}",
    ),
    "batch_stretch": (
        {"INPUT": [SCENE, OTHER], "BANDS": "3,2,1", "OUT_DIR": "./out"},
        "batch stretch --bands 3,2,1 --out-dir out {SCENE} {OTHER}",
    ),
    "batch_anomaly": (
        {"INPUT": [OTHER], "STATS": STATS, "OUT_DIR": "./out"},
        "batch anomaly --stats {STATS} --out-dir out {OTHER}",
    ),
    "batch_change": (
        {"INPUT": [OTHER], "BEFORE": SCENE, "OUT_DIR": "./out"},
        "batch change --before {SCENE} --out-dir out {OTHER}",
    ),
}


def contents(folder: Path) -> dict[Path, bytes | list[str]]:
    """Leaves out a batch's records, and all but the features of a GeoPackage, since these hold the time."""
    found: dict[Path, bytes | list[str]] = {}
    for file in folder.rglob("*.*"):
        if file.suffix == ".gpkg":
            dataset = ogr.Open(str(file))
            found[file.relative_to(folder)] = [feature.ExportToJson() for feature in dataset.GetLayer()]
        elif file.is_file() and file.suffix != ".jsonl" and ".batch" not in file.parts:
            found[file.relative_to(folder)] = file.read_bytes()
    return found


class Tools(Case):
    maxDiff = None

    def test_each_command_has_a_tool_and_a_case_and_each_flag_a_parameter(self) -> None:
        tools = {
            tool.name(): tool
            for tool in QgsApplication.processingRegistry().providerById("pcraster_toolbox").algorithms()
        }
        self.assertEqual(sorted(tools), sorted(CASES))
        for entry in json.loads(command("definitions", self.folder))["commands"]:
            flags = {flag["name"] for flag in entry.get("flags", [])} - {"help"}
            if flags:
                tool = tools[entry.get("name", "").replace(" ", "_") or "components"]
                offered = {parameter.name().lower().replace("_", "-") for parameter in tool.parameterDefinitions()}
                self.assertLessEqual(flags - offered, {"json", "quiet", "progress", "version", "overwrite", "bbox-crs"})

    def test_each_tool_does_what_its_command_does(self) -> None:
        command(f"--components 3 --classes 4 '{SCENE}' pc.tif", GIVEN)
        command(f"--components 3 --classes 4 '{OTHER}' other.tif", GIVEN)
        command("classes sample --points 20 pc.classes.tif points.gpkg", GIVEN)
        names = {name: f"'{value}'" for name, value in globals().items() if isinstance(value, str)}
        for tool, (values, line) in CASES.items():
            with self.subTest(tool):
                by_tool, by_hand, log = self.folder / tool, self.folder / f"{tool} by hand", Log()
                by_tool.mkdir()
                outputs = {name: str(by_tool / value) for name, value in values.items() if str(value).startswith("./")}
                results = run(tool, log, **{**values, **outputs})
                printed = command(line.format(**names), by_hand)
                self.assertEqual(log.printed.replace(f"{by_tool}/", ""), printed)
                got, expected = contents(by_tool), contents(by_hand)
                self.assertTrue(printed or expected)
                self.assertEqual([name for name in {*got, *expected} if got.get(name) != expected.get(name)], [])
                self.assertLessEqual(outputs.items(), results.items())

    def test_side_files_are_results_only_of_the_run_that_wrote_them(self) -> None:
        output = self.file("pc.tif")
        results = run("components", INPUT=[SCENE], CLASSES="3", OUTPUT=output)
        self.assertEqual(
            results,
            {
                "OUTPUT": output,
                "STATS": self.file("pc.stats.json"),
                "CLASS_MAP": self.file("pc.classes.tif"),
                "SIGNATURE_FILE": self.file("pc.signatures.json"),
            },
        )
        log = Log()
        results = run("components", log, INPUT=[OTHER], OUTPUT=output)
        self.assertEqual(sorted(results), ["OUTPUT", "STATS"])
        self.assertIn("pc.classes.tif", "".join(log.warnings))

    def test_mistakes_are_named(self) -> None:
        mistakes: dict[str, Values] = {
            "band 99": {"INPUT": [SCENE], "BANDS": "99"},
            "absent.tif": {"INPUT": [self.file("absent.tif")]},
            "Input is missing": {},
            "further flags: No closing quotation": {"INPUT": [SCENE], "EXTRA": "--bands '1"},
        }
        for message, values in mistakes.items():
            with self.subTest(message), self.assertRaisesRegex(QgsProcessingException, message):
                run("components", **values, OUTPUT=self.file("none.tif"))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_model_passes_one_tools_signatures_to_the_next(self) -> None:
        model = QgsProcessingModelAlgorithm()
        steps = {
            "cluster": {"INPUT": [SCENE], "CLASSES": "4"},
            "classify": {"INPUT": [SCENE], "OUTPUT": self.file("again.tif")},
        }
        for tool, values in steps.items():
            step = QgsProcessingModelChildAlgorithm("pcraster_toolbox:" + tool)
            step.setChildId(tool)
            for name, value in values.items():
                step.addParameterSources(name, [Source.fromStaticValue(value)])
            if tool == "classify":
                step.addParameterSources("SIGNATURES", [Source.fromChildOutput("cluster", "SIGNATURE_FILE")])
            model.addChildAlgorithm(step)
        results = processing.run(model, {})["CHILD_RESULTS"]
        assert_array_equal(read(results["classify"]["OUTPUT"]), read(results["cluster"]["OUTPUT"]))

    def test_a_missing_or_wrong_program_is_explained(self) -> None:
        provider = QgsApplication.processingRegistry().providerById("pcraster_toolbox")
        self.addCleanup(provider.refreshAlgorithms)
        for program, problem in {self.file("absent"): "absent was not found", "false": "is not pcraster 0.2.0"}.items():
            with mock.patch.dict(os.environ, PCRASTER=program):
                provider.refreshAlgorithms()
            self.assertEqual(provider.algorithms(), [])
            self.assertIn(problem, provider.problem)

    def test_a_batch_keeps_files_that_are_not_its_own(self) -> None:
        mine = self.folder / "scene.stats.json"
        mine.write_text("{}")
        with self.assertRaises(QgsProcessingException):
            run("batch", INPUT=[SCENE], OUT_DIR=str(self.folder))
        self.assertEqual(mine.read_text(), "{}")
