"""What the peers share.

A peer is a function of our output's path and its row's arguments. It does the same work, fails
unless its result agrees with ours, and returns an Outcome. Imports, loading a model and a warm-up
are not timed. Arrays are read and written as .npy, which is the fastest that Python has.
"""

import dataclasses
import importlib
import json
import pathlib
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import msgpack
import numpy as np

from speed_timing import Result, best_time

Record = dict[str, Any]
Setting = TypeVar("Setting")


@dataclasses.dataclass
class Outcome:
    seconds: float
    megabytes: float
    note: str


def peak_megabytes(status: str) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def timed(name: str, work: Callable[[], Result]) -> tuple[Outcome, Result]:
    pathlib.Path("/proc/self/clear_refs").write_text("5")  # forgets the set-up's peak memory
    seconds, result = best_time(work)
    peak = peak_megabytes(pathlib.Path("/proc/self/status").read_text())
    return Outcome(seconds, peak, name), result


def fastest(settings: list[Setting], sample: Callable[[Setting], object]) -> Setting:
    """The setting with which a sample of the work goes fastest. This is the warm-up too."""
    return min(settings, key=lambda setting: best_time(lambda: sample(setting), 0.1, 2)[0])


def agreed(outcome: Outcome, holds: bool, finding: str) -> Outcome:
    if not holds:
        sys.exit(f"the two sides disagree: {finding}")
    return dataclasses.replace(outcome, note=f"{outcome.note}; {finding}")


def records(path: str, kind: str) -> Iterator[Record]:
    with open(path, "rb") as file:
        yield from (record for record in msgpack.Unpacker(file) if record["type"] == kind)


def floats(data: bytes) -> np.ndarray:
    return np.frombuffer(bytearray(data), "<f4")


def features(path: str) -> np.ndarray:
    rows = [scan["features"] for scan in records(path, "scan")]
    return floats(b"".join(rows)).reshape(len(rows), -1)


def positions(path: str, kind: str) -> np.ndarray:
    return np.array([(record["x"], record["y"]) for record in records(path, kind)])


def pixels(path: str) -> np.ndarray:
    """Images x rows x columns x channels, as bytes."""
    images = [scan["image"] for scan in records(path, "scan")]
    shape = [images[0][side] for side in ("rows", "columns", "channels")]
    return np.array([np.frombuffer(image["pixels"], "u1").reshape(shape) for image in images])


def strengths(dbm: np.ndarray) -> np.ndarray:
    """As rssi-norm has them; an unheard anchor is minus infinity."""
    result = dbm + 100
    faint = dbm < -99
    result[faint] = 1 / (-98 - dbm[faint])
    return result


if __name__ == "__main__":
    module, function = sys.argv[1].split(".")
    peer = getattr(importlib.import_module(f"speed_{module}"), function)
    print(json.dumps(dataclasses.asdict(peer(*sys.argv[2:]))))
