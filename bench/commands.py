"""Every command, on a chip and on a scene through the command line, and on a scene through the Go API."""
import subprocess
import sys
from pathlib import Path

from layouts import repeated
from timing import RUNS, Command, Row, compare

PEER = Path(__file__).with_name("peer_commands.py")
# size: the scene, the raster whose statistics are merged and reported, how many parts it is cut into, and the scenes of a batch
SIZES: dict[str, tuple[str, str, int, int]] = {
    "small": ("multi-raw.tif -srcwin 3500 2500 256 256", "multi-raw.tif -srcwin 3500 2500 256 256", 2, 20),
    "large": ("multi-raw.tif -srcwin 100 300 5003 4507", "hyper.bil -srcwin 0 0 256 256" + repeated(200, 218), 32, 3),
}
# What bench/api and peer_commands.py do too. Inputs are in the folder IN, and outputs go to OUT.
JOBS: dict[str, str] = {
    "rotate": "--components 3 IN/scene.tif OUT/out.tif",
    "info": "info IN/scene.tif",
    "fit": "fit IN/scene.tif OUT/out.json",
    "apply": "apply --components 3 --stats IN/components.stats.json IN/scene.tif OUT/out.tif",
    "inverse": "inverse IN/components.tif OUT/out.tif",
    "merge": "merge IN/part-*.json OUT/out.json",
    "report": "report IN/part-0.json OUT/out.txt",
    "cluster": "cluster --classes 12 IN/components.tif OUT/out.tif",
    "classify": "classify --signatures IN/classes.signatures.json IN/components.tif OUT/out.tif",
    "signatures-create": "signatures create --training IN/classes.tif IN/components.tif OUT/out.json",
    "signatures-edit": "signatures edit --merge 1,2 IN/classes.signatures.json OUT/out.json",
    "signatures-show": "signatures show IN/classes.signatures.json",
    "stretch": "stretch --bands 1-3 IN/scene.tif OUT/out.tif",
    "anomaly": "anomaly IN/scene.tif OUT/out.tif",
    "batch": "batch --components 3 --out-dir OUT/ IN/copy-*.tif",
}
# These read no raster, so the scene's size is nothing to them.
SMALL_ONLY = ("signatures-edit", "signatures-show")


def make(program: str, size: str, scenes: Path, folder: Path) -> None:
    def ours(*arguments: str | Path) -> None:
        subprocess.run([program, "--quiet", *arguments], check=True)

    scene, parted, parts, copies = SIZES[size]
    for source, name in ((scene, "scene.tif"), (parted, "parted.tif")):
        file, *arguments = source.split()
        subprocess.run(["gdal_translate", "-q", *arguments, scenes / file, folder / name], check=True)
    ours("--components", "3", folder / "scene.tif", folder / "components.tif")
    ours("cluster", "--classes", "12", folder / "components.tif", folder / "classes.tif")
    for n in range(parts):
        ours("fit", "--window", f"0,{n * 256 // parts},256,{256 // parts}", folder / "parted.tif", folder / f"part-{n}.json")
    for n in range(copies):
        (folder / f"copy-{n}.tif").hardlink_to(folder / "scene.tif")


def command_line(program: str, job: str, folder: Path) -> Command:
    def expand(word: str, out: Path) -> list[str | Path]:
        if word.startswith("IN/"):
            return [*sorted(folder.glob(word[3:]))]
        return [out.parent / word[4:] if word.startswith("OUT/") else word]

    return lambda out: [program, *(argument for word in JOBS[job].split() for argument in expand(word, out))]


def time_command(program: str, name: str, job: str, folder: Path) -> Row:
    return compare(name, command_line(program, job, folder), lambda out: [sys.executable, PEER, job, folder, out.parent])


def time_call(api: str, name: str, job: str, folder: Path) -> Row:
    """Time calls within one process on each side, so that neither pays for starting."""
    def side(*program: str | Path) -> Command:
        return lambda out: [*program, job, folder, out.parent, str(RUNS)]

    return compare(name, side(api), side(sys.executable, PEER), runs=2, own_clock=True)
