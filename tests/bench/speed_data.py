"""speed_data.py KIND COUNT [WIDTH]: writes a seeded stream of a kind that rssi-sim does not make."""

import sys

import msgpack
import numpy as np

generator = np.random.default_rng(1)


def write_features(rows: np.ndarray) -> None:
    for row in rows.astype("<f4"):
        sys.stdout.buffer.write(msgpack.packb({"type": "scan", "rssi": {}, "features": row.data}))


def points(count: int) -> None:
    """One to a square metre, so that a steady share is kept."""
    for x, y in generator.uniform(0, count**0.5, (count, 2)).tolist():
        sys.stdout.buffer.write(msgpack.packb({"type": "scan", "rssi": {}, "x": x, "y": y}))


def blobs(count: int, width: int) -> None:
    """They overlap, so k-means is still moving after 30 rounds."""
    centres = generator.normal(0, 0.4, (100, width)).astype("f4")
    noise = generator.standard_normal((count, width), "f4")
    write_features(centres[generator.integers(100, size=count)] + noise)


def activations(count: int, width: int) -> None:
    """Rectified, with a spectrum that falls off slowly, like a network's."""
    mixture = generator.normal(size=(count, 200)) / np.arange(1, 201)
    write_features(np.maximum(mixture @ generator.normal(size=(200, width)), 0))


if __name__ == "__main__":
    kinds = {"points": points, "blobs": blobs, "activations": activations}
    kinds[sys.argv[1]](*map(int, sys.argv[2:]))
