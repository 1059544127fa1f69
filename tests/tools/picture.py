"""Looks at a PNG without libpng, or makes one.

python -m picture FILE at X,Y...         the colour of each pixel, as hex
python -m picture FILE blobs COLOUR      each connected patch of it, as JSON, largest first
python -m picture FILE make W H X,Y      writes a white sheet with a black square around X,Y
"""

import json
import struct
import sys
import zlib


def paeth(left, up, corner):
    return min(left, up, corner, key=lambda value: abs(left + up - corner - value))


def unfilter(kind, row, above, channels):
    predict = [None, lambda a, b, c: a, lambda a, b, c: b, lambda a, b, c: (a + b) // 2, paeth][
        kind
    ]
    if kind == 0 or (kind in (2, 4) and not any(row)):
        return row if kind == 0 else above
    for i in range(len(row)):
        left, corner = (row[i - channels], above[i - channels]) if i >= channels else (0, 0)
        row[i] = (row[i] + predict(left, above[i], corner)) & 255
    return row


def read(path):
    data = open(path, "rb").read()
    width, height, _, kind = struct.unpack(">IIBB", data[16:26])
    channels = {0: 1, 2: 3}[kind]
    packed, at = b"", 8
    while at < len(data):
        size, name = struct.unpack(">I4s", data[at : at + 8])
        packed += data[at + 8 : at + 8 + size] if name == b"IDAT" else b""
        at += size + 12
    raw, stride = zlib.decompress(packed), 1 + width * channels
    rows, row = [], bytearray(stride - 1)
    for start in range(0, height * stride, stride):
        row = unfilter(raw[start], bytearray(raw[start + 1 : start + stride]), row, channels)
        rows.append([pixel * (3 // channels) for pixel in row.hex(" ", channels).split()])
    return rows


def blobs(rows, colour):
    left = {(x, y) for y, row in enumerate(rows) for x, seen in enumerate(row) if seen == colour}
    while left:
        blob = [left.pop()]
        for x, y in blob:
            beside = {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} & left
            left -= beside
            blob += beside
        xs, ys = zip(*blob)
        yield {"x": (min(xs) + max(xs)) / 2, "y": (min(ys) + max(ys)) / 2, "area": len(blob)}


def make(path, width, height, x, y):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    raw = b"".join(
        bytes([0] + [0 if -8 <= i - x < 8 and -8 <= j - y < 8 else 255 for i in range(width)])
        for j in range(height)
    )
    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    parts = b"IHDR" + header, b"IDAT" + zlib.compress(raw), b"IEND"
    open(path, "wb").write(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts)))


def main(path, command, *words):
    if command == "blobs":
        print(json.dumps(sorted(blobs(read(path), *words), key=lambda blob: -blob["area"])))
        return
    numbers = [int(number) for word in words for number in word.split(",")]
    if command == "make":
        make(path, *numbers)
        return
    rows = read(path)
    for x, y in zip(numbers[::2], numbers[1::2]):
        print(rows[y][x])


if __name__ == "__main__":
    main(*sys.argv[1:])
