"""Runs timm's own networks beside featx.

featx.py fixture > featx.json   samples of timm's activations for the tests' seeded weights
featx.py compare NAME WEIGHTS   the relative L2 error of each scan of featx's output on stdin
"""

import json
import pathlib
import random
import sys
import tempfile

import msgpack
import safetensors.torch
import timm
import torch

sys.path.append(str(pathlib.Path(__file__).parent.parent / "tools"))
import seeded_weights  # noqa: E402

MODELS = {
    "vgg19": "vgg19.tv_in1k",
    "vgg16": "vgg16.tv_in1k",
    "resnet50": "resnet50.a1_in1k",
    "densenet121": "densenet121.tv_in1k",
}
SAMPLES = 60


def load(name, path):
    with torch.device("meta"):
        model = timm.create_model(MODELS[name])
    weights = safetensors.torch.load_file(path)
    missing, unexpected = model.load_state_dict(weights, strict=False, assign=True)
    classifier = "head.", "pre_logits.", "fc.", "classifier."
    assert not unexpected
    assert all(key.startswith(classifier) or key.endswith("tracked") for key in missing)
    return model.eval()


@torch.no_grad()
def activations(model, image):
    pixels = torch.tensor(list(image["pixels"]), dtype=torch.float32) / 255
    pixels = pixels.view(1, image["rows"], image["columns"], -1).permute(0, 3, 1, 2)
    config = model.pretrained_cfg
    pixels = torch.nn.functional.interpolate(pixels, config["input_size"][1:], mode="bilinear")
    mean, deviation = (torch.tensor(config[key]).view(3, 1, 1) for key in ("mean", "std"))
    return model.forward_features((pixels - mean) / deviation).permute(0, 2, 3, 1).flatten()


def fixture():
    image = {"rows": 12, "columns": 6, "channels": 3, "pixels": random.Random(1).randbytes(216)}
    lines = [
        {"type": "scan", "rssi": {}, "image": image | {"pixels": {"bin": image["pixels"].hex()}}}
    ]
    for name in MODELS:
        with tempfile.NamedTemporaryFile() as file:
            seeded_weights.write(name, file.name)
            values = activations(load(name, file.name), image)
        step = len(values) // SAMPLES | 1
        samples = [float(f"{value:.6g}") for value in values[::step]]
        lines.append({"name": name, "count": len(values), "step": step, "samples": samples})
    print(*map(json.dumps, lines), sep="\n")


def compare(name, path):
    model = load(name, path)
    for record in msgpack.Unpacker(sys.stdin.buffer):
        if record["type"] == "scan":
            wanted = activations(model, record["image"])
            got = torch.frombuffer(bytearray(record["features"]), dtype=torch.float32)
            print(float((got - wanted).norm() / wanted.norm()))


if __name__ == "__main__":
    {"fixture": fixture, "compare": compare}[sys.argv[1]](*sys.argv[2:])
