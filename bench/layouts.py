"""The main job on layouts and shapes that nobody tuned for, cut from the scenes of scenes.py with GDAL's programs."""
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import rasterio

from race import PEER
from timing import Command, Row, compare

MULTI = "multi-raw.tif -srcwin 1000 1000 4001 3003"
HYPER = "hyper.bil -srcwin 0 0 1024 512"


class Case(NamedTuple):
    source: str  # a scene, and arguments of gdal_translate
    ending: str = "tif"
    components: int = 3
    files: int = 0  # if set, so many bands become a file each
    as_vrt: bool = False
    speckled: float = 0  # the share of values to make nodata
    noise: int = 0  # the most to add to a value, so that repeated bands are independent
    flags: str = ""  # for both sides


def options(*items: str) -> str:
    return "".join(f" -co {item}" for item in items)


def repeated(bands: int, of: int) -> str:
    return "".join(f" -b {1 + i % of}" for i in range(bands))


CASES: dict[str, Case] = {
    "strips": Case(MULTI),
    "strips-by-band": Case(MULTI + options("INTERLEAVE=BAND")),
    "strips-lzw": Case(MULTI + options("COMPRESS=LZW")),
    "strips-deflate": Case(MULTI + options("COMPRESS=DEFLATE", "ZLEVEL=1")),
    "one-strip": Case(MULTI + options("BLOCKYSIZE=3003", "COMPRESS=DEFLATE", "ZLEVEL=1")),
    "one-strip-bytes": Case(MULTI + " -ot Byte -scale 0 9000" + options("BLOCKYSIZE=3003", "COMPRESS=LZW", "INTERLEAVE=BAND")),
    "tiles-64": Case(MULTI + options("TILED=YES", "BLOCKXSIZE=64", "BLOCKYSIZE=64")),
    "tiles-2048-zstd": Case(MULTI + options("TILED=YES", "BLOCKXSIZE=2048", "BLOCKYSIZE=2048", "COMPRESS=ZSTD", "ZSTD_LEVEL=1")),
    "tiles-float-deflate": Case(MULTI + " -ot Float32" + options("TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=3", "ZLEVEL=1")),
    "cog": Case(MULTI + " -of COG" + options("PREDICTOR=YES", "OVERVIEWS=NONE")),
    "big-endian": Case(MULTI + options("ENDIANNESS=BIG")),
    "envi-bsq": Case(HYPER + " -of ENVI" + options("INTERLEAVE=BSQ"), "dat", 10),
    "envi-bip": Case(HYPER + " -of ENVI" + options("INTERLEAVE=BIP"), "dat", 10),
    "envi-bil": Case(MULTI + " -of ENVI" + options("INTERLEAVE=BIL"), "dat"),
    "erdas": Case(MULTI + " -of HFA", "img"),
    "jp2": Case("multi-raw.tif -srcwin 2000 2000 2500 2100 -of JP2OpenJPEG" + options("REVERSIBLE=YES", "QUALITY=100"), "jp2", files=4),
    "netcdf": Case(MULTI + " -of netCDF -ot Int16" + options("FORMAT=NC4"), "nc", files=6),
    "netcdf-deflate": Case(MULTI + " -of netCDF -ot Int16" + options("FORMAT=NC4", "COMPRESS=DEFLATE"), "nc", files=6),
    "vrt": Case(MULTI + options("TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1"), files=6, as_vrt=True),
    "bytes-3": Case(MULTI + " -ot Byte -scale 0 9000" + repeated(3, 6)),
    "float64-4": Case(MULTI + " -ot Float64" + repeated(4, 6)),
    "bands-13": Case(MULTI + repeated(13, 6)),
    "bands-60-float": Case(HYPER + " -ot Float32" + repeated(60, 218), components=10),
    "bands-425-float": Case("hyper.bil -srcwin 0 0 600 400 -ot Float32" + repeated(425, 218), components=10),
    "bands-2000": Case("hyper.bil -srcwin 0 0 200 100" + repeated(2000, 218), components=10, noise=40),
    "subset-of-218": Case(HYPER + options("INTERLEAVE=BAND"), flags="--bands 10,30,50,90,130,200"),
    "subset-interleaved": Case(HYPER + options("INTERLEAVE=PIXEL"), flags="--bands 10,30,50,90,130,200"),
    "speckled": Case(MULTI, speckled=0.05),
    "all-components": Case(HYPER, components=218),
    "files-200": Case(HYPER, components=10, files=200),
    "wide": Case("multi-raw.tif -srcwin 0 3000 7680 100 -outsize 200000 100"),
    "chip": Case("multi-raw.tif -srcwin 3000 3000 256 256"),
    "to-deflate": Case(MULTI, flags="--co COMPRESS=DEFLATE --co PREDICTOR=3 --co ZLEVEL=1"),
    "to-lzw": Case(MULTI, flags="--co COMPRESS=LZW"),
    "to-zstd": Case(MULTI, flags="--co COMPRESS=ZSTD --co ZSTD_LEVEL=1"),
    "to-cog": Case(MULTI, flags="--format COG --co COMPRESS=DEFLATE --co PREDICTOR=YES --co LEVEL=1 --co OVERVIEW_RESAMPLING=AVERAGE"),
    "to-envi": Case(MULTI, flags="--format ENVI"),
}


def speckle(path: Path, share: float) -> None:
    with rasterio.open(path, "r+") as raster:
        values = raster.read()
        values[np.random.default_rng(1).random(values.shape, np.float32) < share] = raster.nodata
        raster.write(values)


def add_noise(path: Path, most: int) -> None:
    with rasterio.open(path, "r+") as raster:
        values = raster.read()
        noise = np.random.default_rng(1).integers(most + 1, size=values.shape).astype(values.dtype)
        raster.write(np.where(values == raster.nodata, values, values + noise))


def make(case: Case, scenes: Path, folder: Path) -> None:
    scene, *arguments = case.source.split()
    bands = [["-b", str(n + 1)] for n in range(case.files)] or [[]]
    paths = [folder / f"in{n:03}.{case.ending}" for n in range(len(bands))]
    for path, band in zip(paths, bands):
        subprocess.run(["gdal_translate", "-q", *arguments, *band, scenes / scene, path], check=True)
    if case.speckled:
        speckle(paths[0], case.speckled)
    if case.noise:
        add_noise(paths[0], case.noise)
    if case.as_vrt:
        subprocess.run(["gdalbuildvrt", "-q", "-separate", folder / "in.vrt", *paths], check=True)


def plain(case: Case) -> Case:
    """Return the same pixels in uncompressed GeoTIFFs, written to another."""
    return case._replace(source=re.sub(r" -(co|of) \S+", "", case.source), ending="tif", as_vrt=False, flags="")


def inputs(case: Case, folder: Path) -> list[Path]:
    return sorted(folder.glob("in.vrt" if case.as_vrt else f"in*.{case.ending}"))


def command_line(program: str, case: Case, folder: Path) -> Command:
    return lambda out: [program, *case.flags.split(), "--components", str(case.components), *inputs(case, folder), out]


def time_case(program: str, name: str, folder: Path) -> Row:
    case = CASES[name]
    return compare(
        name, command_line(program, case, folder),
        lambda out: [sys.executable, PEER, *case.flags.split(), str(case.components), out, *inputs(case, folder)],
    )
