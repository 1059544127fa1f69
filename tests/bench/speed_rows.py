"""What is timed. In a command, {a|b|c} is its small, usual or tenfold form and {name} an input."""

from dataclasses import dataclass

SIZES = "small", "usual", "tenfold"


@dataclass(frozen=True)
class Row:
    name: str
    work: str
    command: str  # writes to stdout
    peer: str = ""  # module.function and its arguments
    ratio: float = 0  # the target: the peer's time over ours
    seconds: str = ""  # at most
    megabytes: float = 0  # at most
    flat_memory: bool = False
    one_core: bool = False
    sizes: tuple[str, ...] = SIZES


BLE = "--anchors {7|22|23}"
WIFI = "--anchors {130|520|530} --floors 4"
SURVEY = "--points {12|36|360}"
STREAM = "{5000|200000|2000000}"
IMAGES = "{4|36|360}"
UNLABEL = "rssi-select --unset zone --unset point --unset floor"
CLASSIC_CNN = "cnn-train --arch classic --label zone --rate 1e-4 --validate 0"

INPUTS = {
    "survey": f"rssi-sim {BLE} {SURVEY}",
    "survey-rows": "rssi-norm {survey}",
    "wifi-survey": f"rssi-sim {WIFI} --scattered {{200|1000|10000}}",
    "training-rows": f"rssi-sim {BLE} --scattered {{700|5200|52000}} | {UNLABEL} | rssi-norm | minmax",
    "scans": f"rssi-sim {BLE} --seed 2 --scattered {STREAM}",
    "queries": f"rssi-sim {BLE} --seed 2 --scattered {{1000|20000|200000}}",
    "wifi-queries": f"rssi-sim {WIFI} --seed 2 --scattered {{200|5000|50000}}",
    "one-scan": f"rssi-sim {BLE} --seed 2 --scattered 1",
    "long-survey": f"rssi-sim {BLE} --points {{36|200|2000}} --readings {{12|100|100}}",
    "long-rows": "rssi-norm {long-survey}",
    "packets": f"rssi-sim {BLE} --packets --points {{12|60|600}} --readings {{12|50|50}}",
    "walk": f"rssi-sim {BLE} --seed 3 --packets --walk {{120|3600|36000}}",
    "walk-fixes": "rssi-scan {walk} | locate --belief {model}",
    "fixes": "locate {classic-model} {queries}",
    "points": "speed_data points {5000|100000|1000000}",
    "blobs": "speed_data blobs {3000|100000|1000000} {19|50|53}",
    "activations": "speed_data activations {36|108|1080} {4099|25088|25088}",
    "wide.csv": "rssi-export --csv {long-survey}",
    "wifi.csv": "rssi-export --csv {wifi-queries}",
    "long.csv": "rssi-export --csv {packets}",
    "model": "regression {survey}",
    "plain-model": f"{UNLABEL} {{survey}} | regression",
    "wifi-model": "regression {wifi-survey}",
    "classic-model": f"rssi-sim {BLE} | {UNLABEL} | regression --recipe classic",
    "powers": f"rssi-sim --powers 3 {SURVEY}",
    "images": "rssi2img {powers}",
    "few-images": f"rssi-sim --powers 3 --series 1 --points {IMAGES} | rssi2img",
    "batches": "rssi-sim --powers 3 --series 2 --points {8|48|480} | rssi2img",
    "series": "rssi-sim --powers 3 --seed 2 --series 2 --points {10|100|1000}",
    "series-images": "rssi2img --from {cnn-model} {series}",
    "cnn-model": f"rssi-sim --powers 3 --series 1 --points 16 | rssi2img | {CLASSIC_CNN} --epochs 3",
}
NETWORKS = {"vgg19": 2, "vgg16": 2, "resnet50": 1, "densenet121": 1}
INPUTS |= {f"{name}.safetensors": f"seeded_weights {name} /dev/stdout" for name in NETWORKS}

LONG_SURVEY = "{1296|60000|600000} scans"
PACKETS = "{432|9000|90000} rounds"
WALK = "{120|3600|36000} s"

# fmt: off
ROWS = [
    Row("mlp-train-classic", "{700|5200|52000} x {7|22|23}",
        "mlp-train --arch classic {training-rows}", "torch.train_mlp {training-rows}", 15),
    Row("cnn-train-classic", "{1|6|60} steps of 16",
        CLASSIC_CNN + " --epochs 1 {batches}", "torch.train_cnn {batches}", 2),
    *(Row(f"featx-{name}", f"{IMAGES} images",
          f"featx --features {name} --weights {{{name}.safetensors}} {{few-images}}",
          f"onnx.extract {name} {{{name}.safetensors}} {{few-images}}", ratio)
      for name, ratio in NETWORKS.items()),
    Row("locate-cnn", "{20|200|2000} images",
        "locate {cnn-model} {series}", "onnx.classify {cnn-model} {series-images}", 1.5),
    Row("locate-classic", f"{STREAM} scans", "locate {classic-model} {scans}",
        "numpy.locate {classic-model} {scans}", 3, "{0.01|0.4|4}", flat_memory=True, one_core=True),
    Row("regression", "{432|1296|12960} scans", INPUTS["model"]),
    Row("regression-wifi", "{200|1000|10000} scans", INPUTS["wifi-model"], sizes=SIZES[:2]),
    Row("regression-classic", LONG_SURVEY, "regression --recipe classic {long-survey}"),
    Row("locate-default", "{1000|20000|200000} among {432|1296|12960}",
        "locate {model} {queries}", "sklearn.neighbours {survey} {queries}", 2),
    Row("locate-default-plain", "the same, no zones",
        "locate {plain-model} {queries}", "sklearn.neighbours {survey} {queries}", 2),
    Row("locate-default-wifi", "{200|5000|50000} scans", "locate {wifi-model} {wifi-queries}",
        "sklearn.neighbours {wifi-survey} {wifi-queries}", 2, sizes=SIZES[:2]),
    Row("first-fix", "1 scan", "locate {model} {one-scan}",
        "sklearn.first_fix {survey} {one-scan}", seconds="0.01", megabytes=20),
    Row("kmeans", "{3000|100000|1000000} x {19|50|53}",
        "kmeans --by scan --zones 32 --rounds 30 --restarts 1 {blobs}",
        "sklearn.kmeans {blobs} 32 30", 2),
    Row("pca", "{36|108|1080} x {4099|25088|25088}",
        "pca --components {9|50|50} {activations}", "sklearn.pca {activations} {9|50|50}", 2),
    Row("rssi-import-wide", LONG_SURVEY, "rssi-import {wide.csv}", "pandas.load {wide.csv}", 2),
    Row("rssi-import-wifi", "{200|5000|50000} scans",
        "rssi-import {wifi.csv}", "pandas.load {wifi.csv}", 2),
    Row("rssi-import-long", PACKETS, "rssi-import {long.csv}", "pandas.load {long.csv}", 1),
    Row("prepare-default", LONG_SURVEY,
        "rssi-import {wide.csv} | rssi-norm | minmax --shared", "pandas.prepare {wide.csv}", 2),
    Row("prepare-classic", LONG_SURVEY,
        "rssi-import {wide.csv} | rssi-norm | dedup | loc-avg | minmax",
        "pandas.prepare_classic {wide.csv}", 2),
    Row("rssi-export-csv", "{1000|20000|200000} scans",
        "rssi-export --csv {queries}", "pandas.export {queries}", 2),
    Row("rssi-export-jsonl", LONG_SURVEY, "rssi-export --jsonl {long-survey}", flat_memory=True),
    Row("dedup", "{5000|100000|1000000} points", "dedup {points}", seconds="{0.025|0.5|5}"),
    Row("rssi-sim", f"{STREAM} scans", INPUTS["scans"], flat_memory=True),
    Row("rssi-scan", PACKETS, "rssi-scan {packets}"),
    Row("rssi-select", LONG_SURVEY, "rssi-select --hold-out cell --part train {long-survey}"),
    Row("rssi-info", LONG_SURVEY, "rssi-info {long-survey}"),
    Row("rssi-norm", LONG_SURVEY, INPUTS["long-rows"]),
    Row("loc-avg", LONG_SURVEY, "loc-avg {long-rows}"),
    Row("minmax", LONG_SURVEY, "minmax {long-rows}"),
    Row("knn-train", "{432|1296|12960} scans", "knn-train {survey-rows}"),
    Row("rssi2img", "{36|108|1080} images", INPUTS["images"]),
    Row("featx-pixels", "{36|108|1080} images", "featx --features pixels {images}"),
    Row("cnn-train", "{36|108|1080} images", "cnn-train {images}"),
    Row("image-classification", "{36|108|1080} images",
        "image-classification --features pixels {powers}"),
    Row("loc-track", WALK, "loc-track {walk-fixes}"),
    Row("loc-track-smooth", WALK, "loc-track --smooth {walk-fixes}"),
    Row("replay", WALK, "replay --track {model} {walk}"),
    Row("live-stdin", WALK, "live --track {model} <{walk}"),
    Row("loc-eval", "{1000|20000|200000} fixes", "loc-eval {fixes}"),
    Row("loc-plot", "{1000|20000|200000} fixes", "loc-plot error-map {fixes}"),
    Row("report", "{432|1296|12960} scans", "report --features pixels {survey}", sizes=SIZES[:2]),
    Row("demo", "its one site", "demo demo", sizes=("usual",)),
]
# fmt: on
