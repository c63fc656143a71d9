"""Time the main job beside the NumPy baseline on the scenes of scenes.py.

usage: race.py PCRASTER SCENE_DIR [SCENE...]

Run it with the baseline's Python. It exits 1 where a target is missed.
"""
import sys
from pathlib import Path

from timing import race

PEER = Path(__file__).with_name("peer_numpy.py")
# scene: (components, times faster than the baseline)
TARGETS: dict[str, tuple[int, float]] = {
    "multi-raw.tif": (3, 3.5),
    "multi-float.tif": (3, 3.5),
    "multi-deflate.tif": (3, 1.8),
    "multi-bands": (3, 2.4),
    "hyper.bil": (10, 3.5),
}


def race_scene(program: str, path: Path) -> bool:
    k, target = TARGETS[path.name]
    inputs = sorted(path.glob("*.tif")) if path.is_dir() else [path]
    return race(
        path.name,
        lambda out: [program, "--components", str(k), *inputs, out],
        lambda out: [sys.executable, PEER, str(k), out, *inputs],
        target,
    )


if __name__ == "__main__":
    met = [race_scene(sys.argv[1], Path(sys.argv[2], scene)) for scene in sys.argv[3:] or TARGETS]
    sys.exit(not all(met))
