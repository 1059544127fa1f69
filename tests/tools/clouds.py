"""clouds.py walks|blobs ROWS WIDTH [BLOBS]: seeded scans with features, as a stream."""

import itertools
import random
import struct
import sys

import msgpack


def walks(rows: int, width: int) -> list[list[float]]:
    """Random walks far from the origin: dense components whose variances fall steadily."""
    draw = random.Random(1).random
    steps = ([100] + [draw() - 0.5 for _ in range(width)] for _ in range(rows))
    return [list(itertools.accumulate(row))[1:] for row in steps]


def blobs(rows: int, width: int, count: int) -> list[list[float]]:
    """Row i lies near centre i mod count."""
    gauss = random.Random(1).gauss
    centres = [[gauss(0, 10) for _ in range(width)] for _ in range(count)]
    return [[gauss(mean, 1) for mean in centres[row % count]] for row in range(rows)]


def cloud(words: list[str]) -> list[list[float]]:
    return {"walks": walks, "blobs": blobs}[words[0]](*map(int, words[1:]))


if __name__ == "__main__":
    for row in cloud(sys.argv[1:]):
        features = struct.pack(f"<{len(row)}f", *row)
        sys.stdout.buffer.write(msgpack.packb({"type": "scan", "rssi": {}, "features": features}))
