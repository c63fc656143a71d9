"""Time mosaics and indices.

usage: mosaics.py PCRASTER multi-deflate.tif FOLDER PEER_PYTHON [tiles] [median] [indices]

Needs Debian's python3-gdal, and 14 GB of disk in FOLDER. It exits 1 where a target is missed.
"""
import os
import resource
import shutil
import sys
from pathlib import Path

from osgeo import gdal

from timing import MAX_MIB, compare, race

gdal.UseExceptions()
SIDE, ACROSS, DOWN, DATES = 512, 50, 40, 12
TILES_TARGET, MEDIAN_TARGET, INDICES_TARGET = 1.5, 3.0, 4 / 3
DEFLATE = ["TILED=YES", "BLOCKXSIZE=512", "BLOCKYSIZE=512", "COMPRESS=DEFLATE", "PREDICTOR=2"]
# The scene has the six reflective bands of Landsat 7, without names.
INDICES = [f"--index={name}=(b{a}-b{b})/(b{a}+b{b})" for name, a, b in (("ndvi", 4, 3), ("ndwi", 2, 4), ("ndmi", 4, 5), ("nbr", 4, 6))]


def write_tiles(scene: Path, folder: Path) -> None:
    """Repeat one block of the scene as 2,000 files, and as the blocks of one file."""
    block = folder / "block.tif"
    gdal.Translate(str(block), str(scene), srcWin=[7 * SIDE, 7 * SIDE, SIDE, SIDE], creationOptions=DEFLATE)
    (folder / "tiles").mkdir()
    for i in range(ACROSS * DOWN):
        tile = gdal.Open(shutil.copy(block, str(folder / "tiles" / f"{i:04}.tif")), gdal.GA_Update)
        tile.SetGeoTransform([300000 + i % ACROSS * SIDE * 30, 30, 0, 5900000 - i // ACROSS * SIDE * 30, 0, -30])
        del tile
    source = gdal.Open(str(block))
    whole = gdal.GetDriverByName("GTiff").Create(str(folder / "whole.tif"), ACROSS * SIDE, DOWN * SIDE, source.RasterCount, gdal.GDT_UInt16, [*DEFLATE, "SPARSE_OK=YES", "BIGTIFF=YES"])
    for band in range(1, source.RasterCount + 1):
        whole.GetRasterBand(band).SetNoDataValue(0)
    del whole
    repeat_block(block, folder / "whole.tif")


def repeat_block(block: Path, empty: Path) -> None:
    """Append the block's compressed bytes for every tile of an empty BigTIFF, which saves minutes of compressing."""
    band = (source := gdal.Open(str(block))).GetRasterBand(1)
    start, size = (int(band.GetMetadataItem(f"BLOCK_{key}_0_0", "TIFF")) for key in ("OFFSET", "SIZE"))
    del source
    data, head = block.read_bytes()[start : start + size], bytearray(empty.read_bytes())
    directory = int.from_bytes(head[8:16], "little")
    for entry in range(directory + 8, directory + 8 + 20 * int.from_bytes(head[directory : directory + 8], "little"), 20):
        tag, kind, at = (int.from_bytes(head[entry + a : entry + b], "little") for a, b in ((0, 2), (2, 4), (12, 20)))
        if tag in (324, 325):  # the tiles' offsets and sizes
            width = {4: 4, 16: 8}[kind]
            for i in range(ACROSS * DOWN):
                head[at + i * width : at + (i + 1) * width] = (len(head) + i * size if tag == 324 else size).to_bytes(width, "little")
    with empty.open("wb") as file:
        file.writelines([head, *[data] * (ACROSS * DOWN)])


def at_most(name: str, ours: list[str | Path], plain: list[str | Path], target: float) -> bool:
    row = compare(name, lambda out: [*ours, out], lambda out: [*plain, out])
    print(f"{name}: {row.ours.seconds:.3g} s and {row.ours.mib:.0f} MiB, {1 / row.ratio():.2f} times the {row.theirs.seconds:.3g} s without (target {target:.2f})", flush=True)
    return 1 / row.ratio() <= target and row.ours.mib <= MAX_MIB


if __name__ == "__main__":
    program, scene, folder, python, *rows = sys.argv[1:]
    main, met, rows = [program, "--components", "3"], [], rows or ["tiles", "median", "indices"]
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    os.makedirs(folder, exist_ok=True)
    if "tiles" in rows:
        if not Path(folder, "whole.tif").exists():
            write_tiles(Path(scene), Path(folder))
        met.append(at_most("2,000 tiles", [*main, "--mosaic", "first", Path(folder, "tiles")], [*main, Path(folder, "whole.tif")], TILES_TARGET))
    if "median" in rows:  # neither side's time depends on whether the dates differ
        dates, peer = [scene] * DATES, Path(__file__).with_name("peer_median.py")
        met.append(race("median", lambda out: [*main, "--mosaic", "median", *dates, out], lambda out: [python, peer, out, *dates], MEDIAN_TARGET))
    if "indices" in rows:
        met.append(at_most("four indices", [*main, *INDICES, scene], [*main, scene], INDICES_TARGET))
    sys.exit(not all(met))
