"""The features that are timed. bench/api has the Go call of each row, under the same name."""
from typing import NamedTuple

TARGET = 2.0


class Feature(NamedTuple):
    # Our command line. IN/NAME is an input that inputs.py makes, and OUT is an empty folder.
    command: str
    # Of the large input, chosen so that we take some tenths of a second.
    megapixels: float
    # The function in peers/ that does the same job, and how many times faster we must be.
    peer: str
    target: float = TARGET
    # A plainer command of ours, and how many times its time this one may take.
    plain: str = ""
    most_cost: float = 0
    # The peer is timed on the tenfold input too, as that is the size of real ones.
    races_tenfold: bool = False


THREE = "--components 3"
# The scene has the six reflective bands of Landsat 7, without names.
INDICES = " ".join(f"--index={name}=(b{a}-b{b})/(b{a}+b{b})"
                   for name, a, b in (("ndvi", 4, 3), ("ndwi", 2, 4), ("ndmi", 4, 5), ("nbr", 4, 6)))
FORMULA = "--bands own,1,2 --index=own=where(b4>b3,log(b4/b3)*sqrt(b5),exp(-b6/b5))"
TRAIN = "signatures create --training IN/fields.gpkg --field class"
MAIN_JOB = f"{THREE} IN/deflate.tif OUT/out.tif"

FEATURES: dict[str, Feature] = {
    "netcdf": Feature(f"{THREE} IN/series.nc OUT/out.tif", 0.4, "cubes.netcdf"),
    "zarr": Feature(f"{THREE} IN/series.zarr OUT/out.tif", 0.4, "cubes.zarr_store"),
    "to-netcdf": Feature(f"{THREE} IN/scene.tif OUT/out.nc", 12, "cubes.to_netcdf"),
    "emit": Feature("--method mnf --components 10 IN/emit OUT/out.tif", 0.16, "cubes.emit", races_tenfold=True),
    "average": Feature(f"{THREE} --resolution 75 IN/scene.tif OUT/out.tif", 4, "scenes.average"),
    "bilinear": Feature(f"{THREE} --resolution 20 --resampling bilinear IN/scene.tif OUT/out.tif", 1.2, "scenes.bilinear"),
    "reproject": Feature(f"{THREE} IN/scene.tif IN/next-zone.tif OUT/out.tif", 4, "scenes.reproject"),
    "tiles": Feature(f"{THREE} --mosaic first IN/tiles OUT/out.tif", 12, "scenes.tiles", plain=MAIN_JOB, most_cost=1.5),
    "median": Feature(f"{THREE} --mosaic median IN/dates OUT/out.tif", 1.2, "scenes.median", 3),
    "indices": Feature(f"{INDICES} {MAIN_JOB}", 12, "scenes.indices", plain=MAIN_JOB, most_cost=4 / 3),
    "formula": Feature(f"{FORMULA} IN/scene.tif OUT/out.tif", 12, "scenes.formula"),

    "robust": Feature(f"--robust {MAIN_JOB}", 12, "rotations.robust", plain=MAIN_JOB, most_cost=1.3),
    "eof": Feature(f"--method eof {THREE} IN/series.nc OUT/out.tif", 0.4, "cubes.eof",
                   plain=f"{THREE} IN/series.nc OUT/out.tif", most_cost=1.3),
    "kernel": Feature(f"--method kernel {THREE} IN/scene.tif OUT/out.tif", 1.2, "rotations.kernel", 5),
    "mnf-shift": Feature("--method mnf --noise shift --components 10 IN/cube.bil OUT/out.tif", 0.16, "spectra.mnf", 4),
    "rx": Feature("anomaly IN/cube.bil OUT/out.tif", 0.16, "spectra.rx", 4),
    "target": Feature("anomaly --target IN/target.csv IN/cube.bil OUT/out.tif", 0.4, "rotations.matched_filter"),
    "change": Feature("change IN/scene.tif IN/later.tif OUT/out.tif", 12, "rotations.change", 3, races_tenfold=True),

    "train": Feature(f"{TRAIN} IN/scene.tif OUT/out.json", 12, "training.train"),
    "train-svm": Feature(f"{TRAIN} --model svm IN/scene.tif OUT/out.json", 1.2, "training.train_svm"),
    "train-forest": Feature(f"{TRAIN} --model forest IN/scene.tif OUT/out.json", 1.2, "training.train_forest"),
    "holdout": Feature(f"{TRAIN} --holdout 30% IN/scene.tif OUT/out.json", 12, "training.holdout"),
    "svm": Feature("classify --signatures IN/svm.json IN/scene.tif OUT/out.tif", 12, "training.svm"),
    "forest": Feature("classify --signatures IN/forest.json IN/scene.tif OUT/out.tif", 0.4, "training.forest", 5),
    "echo": Feature("classify --signatures IN/gaussian.json --rule echo IN/scene.tif OUT/out.tif", 4, "training.likeliest"),
    "profile": Feature("profile --bands 1 IN/scene.tif OUT/out.tif", 4, "training.profile", 5),

    "legend": Feature("classes edit --legend IN/legend.csv IN/map.tif OUT/out.tif", 40, "maps.legend"),
    "majority": Feature("classes edit --majority 5 IN/map.tif OUT/out.tif", 40, "maps.majority"),
    "majority-grass": Feature("classes edit --majority 5 IN/map.tif OUT/out.tif", 4, "maps.neighbors", 5),
    "sieve": Feature("classes edit --min-area 6px IN/map.tif OUT/out.tif", 12, "maps.sieve"),
    "polygons": Feature("classes edit IN/cover.tif OUT/out.gpkg", 1.2, "maps.polygons", races_tenfold=True),
    "areas": Feature("classes show IN/map.tif", 40, "maps.areas"),
    "from-to": Feature("classes show IN/map.tif IN/cover.tif", 40, "maps.from_to"),
    "sample": Feature("classes sample --points 50 IN/map.tif OUT/out.gpkg", 40, "maps.sample"),
    "assess": Feature("classes assess --reference IN/survey.gpkg --field class IN/map.tif", 40, "maps.assess"),
}
