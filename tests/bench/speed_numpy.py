"""Python's msgpack and NumPy run our classic model on a stream, in batches."""

import gc
from itertools import chain, islice

import msgpack
import numpy as np

from speed_peer import Outcome, agreed, floats, positions, records, strengths, timed

BATCH = 512


def locate(ours: str, model: str, scans: str) -> Outcome:
    fitted = {step["stage"]: step.get("fitted") for step in next(records(model, "head"))["steps"]}
    unheard = dict.fromkeys(fitted["rssi-norm"]["anchors"], -np.inf)
    lowest, highest = (floats(fitted["minmax"][key]) for key in ("lowest", "highest"))
    member, site = next(records(model, "member")), next(records(model, "site"))
    layers = [
        (floats(layer["weights"]).reshape(-1, layer["channels"]), floats(layer["biases"]))
        for layer in member["network"]["layers"]
    ]
    scale = site["unit"] * np.array(member["range"][:2])
    origin = site["unit"] * np.array(member["lowest"][:2]) + [site["centroid"][k] for k in "xy"]

    def predict(batch: list[dict]) -> list[list[float]]:
        readings = chain.from_iterable([(unheard | scan["rssi"]).values() for scan in batch])
        values = strengths(np.fromiter(readings, "f4").reshape(len(batch), -1))
        values = (values - lowest) / (highest - lowest)
        for weights, biases in layers[:-1]:
            values = values @ weights + biases
            values = np.maximum(values, 0.01 * values)
        return (origin + scale * (values @ layers[-1][0] + layers[-1][1])).tolist()

    def run() -> None:
        pack, stream = msgpack.Packer().pack, records(scans, "scan")
        with open("peer.fixes", "wb") as out:
            while batch := list(islice(stream, BATCH)):
                for scan, (x, y) in zip(batch, predict(batch)):
                    del scan["type"], scan["rssi"]
                    t, device = scan.pop("t", None), scan.pop("device", None)
                    fix = {"type": "fix", "t": t, "device": device, "x": x, "y": y}
                    fix["status"], fix["truth"] = "ok", scan
                    out.write(pack(fix))

    gc.disable()
    outcome, _ = timed("msgpack and NumPy, one core each", run)
    gap = np.abs(positions(ours, "fix") - positions("peer.fixes", "fix")).max()
    return agreed(outcome, gap < 1e-3, f"fixes differ by {gap:.0e} m")
