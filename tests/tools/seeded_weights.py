"""seeded_weights.py NAME FILE [SEED]: writes a network's convolutional part with random weights.

It needs only the standard library. tests/reference/featx.py holds the names and shapes to timm's.
"""

import json
import math
import random
import struct
import sys


def convolution(name, inputs, outputs, side):
    yield f"{name}.weight", [outputs, inputs, side, side]


def norm(name, channels):
    for part in "weight", "bias", "running_mean", "running_var":
        yield f"{name}.{part}", [channels]


def vgg(depths):
    number, inputs = 0, 3
    for outputs, depth in zip((64, 128, 256, 512, 512), depths):
        for _ in range(depth):
            yield from convolution(f"features.{number}", inputs, outputs, 3)
            yield f"features.{number}.bias", [outputs]
            number, inputs = number + 2, outputs
        number += 1


def resnet(depths):
    yield from convolution("conv1", 3, 64, 7)
    yield from norm("bn1", 64)
    inputs = 64
    for stage, depth in enumerate(depths):
        width = 64 << stage
        for block in range(depth):
            scope = f"layer{stage + 1}.{block}."
            layers = (inputs, width, 1), (width, width, 3), (width, 4 * width, 1)
            for number, layer in enumerate(layers, 1):
                yield from convolution(f"{scope}conv{number}", *layer)
                yield from norm(f"{scope}bn{number}", layer[1])
            if block == 0:
                yield from convolution(f"{scope}downsample.0", inputs, 4 * width, 1)
                yield from norm(f"{scope}downsample.1", 4 * width)
            inputs = 4 * width


def densenet(depths):
    yield from convolution("features.conv0", 3, 64, 7)
    yield from norm("features.norm0", 64)
    channels = 64
    for block, depth in enumerate(depths, 1):
        for layer in range(1, depth + 1):
            scope = f"features.denseblock{block}.denselayer{layer}."
            yield from norm(f"{scope}norm1", channels)
            yield from convolution(f"{scope}conv1", channels, 128, 1)
            yield from norm(f"{scope}norm2", 128)
            yield from convolution(f"{scope}conv2", 128, 32, 3)
            channels += 32
        if block < len(depths):
            yield from norm(f"features.transition{block}.norm", channels)
            yield from convolution(f"features.transition{block}.conv", channels, channels // 2, 1)
            channels //= 2
    yield from norm("features.norm5", channels)


NETWORKS = {
    "vgg19": vgg((2, 2, 4, 4, 4)),
    "vgg16": vgg((2, 2, 3, 3, 3)),
    "resnet50": resnet((3, 4, 6, 3)),
    "deeper-resnet": resnet((3, 4, 7, 3)),
    "densenet121": densenet((6, 12, 24, 16)),
}


def filter_bytes(generator, count, variance):
    """Random floats, by the million: only each one's top byte, its sign and scale, is steered.

    Top byte 63 gives 0.5 to 2, with a mean square of 35/24, and each step down divides that by 16.
    Two neighbouring scales are mixed to reach the variance.
    """
    steps = math.ceil(math.log(35 / 24 / variance, 16))
    share = (variance / (35 / 24 / 16**steps) - 1) / 15
    tops = bytes((byte & 128) + 63 - steps + (byte % 128 < 128 * share) for byte in range(256))
    data = bytearray(generator.randbytes(4 * count))
    data[3::4] = data[3::4].translate(tops)
    return data


def tensor_bytes(generator, name, shape):
    if len(shape) > 1:
        return filter_bytes(generator, math.prod(shape), 2 / math.prod(shape[1:]))
    low, high = (0.6, 1.2) if name.endswith(("weight", "var")) else (-0.2, 0.2)
    return struct.pack(f"<{shape[0]}f", *(generator.uniform(low, high) for _ in range(shape[0])))


def write(network, path, seed="1"):
    tensors = list(NETWORKS[network])
    header, offset = {"__metadata__": {"format": "pt"}}, 0
    for name, shape in tensors:
        end = offset + 4 * math.prod(shape)
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [offset, end]}
        offset = end
    text = json.dumps(header).encode()
    generator = random.Random(int(seed))
    with open(path, "wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        for name, shape in tensors:
            file.write(tensor_bytes(generator, name, shape))


if __name__ == "__main__":
    write(*sys.argv[1:])
