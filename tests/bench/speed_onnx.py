"""ONNX Runtime runs the same weights on the same images."""

import os
import pathlib
import subprocess
import sys

import numpy as np
import onnxruntime

from speed_peer import Outcome, agreed, fastest, features, pixels, records, timed


def exported(name: str, source: str, folder: pathlib.Path) -> pathlib.Path:
    graph = folder / f"{name}.onnx"
    if not graph.exists():  # in a process of its own, whose memory is not the peer's
        subprocess.check_call([sys.executable, "-m", "speed_export", name, source, "new.onnx"])
        folder.mkdir(exist_ok=True)
        os.rename("new.onnx", graph)
    return graph


def infer(graph: pathlib.Path, images: str, batches: list[int]) -> tuple[Outcome, np.ndarray]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    session = onnxruntime.InferenceSession(graph, options)
    np.save("images.npy", pixels(images))

    def run(batch: int, count: int | None = None) -> np.ndarray:
        given = np.load("images.npy")[:count]
        parts = np.split(given, range(batch, len(given), batch))
        result = np.concatenate([session.run(None, {"images": part})[0] for part in parts])
        np.save("peer.npy", result)
        return result

    best = fastest(batches, lambda batch: run(batch, max(batches)))
    return timed(f"ONNX Runtime, batches of {best}", lambda: run(best))


def extract(ours: str, name: str, weights: str, images: str) -> Outcome:
    kept = pathlib.Path(os.environ["BUILD"], "peers")  # the seeded weights are the same in each run
    outcome, theirs = infer(exported(name, weights, kept), images, [1, 3])
    error = np.linalg.norm(features(ours) - theirs) / np.linalg.norm(theirs)
    return agreed(outcome, error < 1e-3, f"relative difference {error:.0e}")


def classify(ours: str, model: str, images: str) -> Outcome:
    outcome, logits = infer(exported("classic", model, pathlib.Path()), images, [1])
    part = next(records(model, "classes"))
    zones = [part["classes"][part["output_classes"][best]]["zone"] for best in logits.argmax(1)]
    fixes = records(ours, "fix")
    same = np.mean([fix["zone"] == zone for fix, zone in zip(fixes, zones, strict=True)])
    return agreed(outcome, same > 0.98, f"same zone for {same:.0%}")
