"""networks.py build/tests/tools/network-case > networks.json

Repeats that tool's training runs in PyTorch, from its first weights and data.
"""

import json
import subprocess
import sys

import msgpack
import torch
from torch import nn
from torch.nn.functional import cross_entropy

STEPS = 10


def mlp(inputs, outputs):
    hidden = nn.Linear(inputs, 64), nn.LeakyReLU(), nn.Linear(64, 64), nn.LeakyReLU()
    return nn.Sequential(*hidden, nn.Linear(64, outputs))


def block(inputs, outputs, side, slope=0.1):
    convolution = nn.Conv2d(inputs, outputs, side, padding=1, bias=False)
    return [convolution, nn.BatchNorm2d(outputs), nn.LeakyReLU(slope)]


def triple(narrow, wide):
    return block(narrow, wide, 3) + block(wide, narrow, 1) + block(narrow, wide, 3)


class ChannelsLast(nn.Module):
    def forward(self, maps):
        return maps.permute(0, 2, 3, 1).flatten(1)


def cnn():
    layers = []
    for stage in block(3, 8, 3), block(8, 16, 3), triple(16, 32), triple(32, 64), triple(64, 128):
        layers += stage + [nn.MaxPool2d(2)]
    layers += triple(128, 256) + block(256, 128, 1) + block(128, 256, 3) + block(256, 3, 3, 0)
    return nn.Sequential(*layers, ChannelsLast(), nn.Linear(507, 6))


def smoothed(model):
    replacements = {nn.LeakyReLU: nn.Identity(), nn.MaxPool2d: nn.AvgPool2d(2)}
    return nn.Sequential(*(replacements.get(type(layer), layer) for layer in model))


def floats(data):
    return torch.frombuffer(bytearray(data), dtype=torch.float32) if data else torch.empty(0)


def our_layout(tensor):
    """A view with the outputs last: rows, columns, inputs, outputs."""
    return tensor.permute({1: (0,), 2: (1, 0), 4: (2, 3, 1, 0)}[tensor.dim()])


def sketch(tensor):
    values = tensor.detach().double().flatten()
    steps = torch.arange(len(values), dtype=torch.float64)
    numbers = values.norm(), values @ steps.cos(), values @ (2.5 * steps).sin()
    return [float(f"{number:.8g}") for number in numbers]


@torch.no_grad()
def load(model, network):
    saved = [
        layer[key] for layer in network["layers"] for key in ("weights", "biases") if key in layer
    ]
    for parameter, data in zip(model.parameters(), saved, strict=True):
        our_layout(parameter).copy_(floats(data).view(our_layout(parameter).shape))


def first_step(model, inputs, output):
    statistics = [tensor for tensor in model.buffers() if tensor.dim() == 1]
    result = {
        "output": [sketch(output)],
        "gradients": [sketch(our_layout(parameter.grad)) for parameter in model.parameters()],
        "statistics": list(map(sketch, statistics)),
        "predicted": [sketch(model.eval()(inputs))],
    }
    model.train()
    return result


def run(name, model, rate, decay=0):
    setup = msgpack.unpackb(subprocess.check_output([sys.argv[1], "setup", name]))
    load(model, setup["network"])
    labels = torch.tensor(setup["labels"])
    inputs, targets, shares = (
        floats(setup[key]).view(len(labels), len(setup[key]) // 4 // len(labels))
        for key in ("inputs", "targets", "shares")
    )
    if "cnn" in name:
        inputs = inputs.view(-1, 256, 256, 3).permute(0, 3, 1, 2).contiguous()
    optimizer = torch.optim.AdamW(model.parameters(), rate, weight_decay=decay)
    if name == "two-heads":
        cycle = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, STEPS, cycle_momentum=False)
    result = {"parameters": sum(map(torch.numel, model.parameters())), "losses": []}
    for step in range(STEPS):
        rows = torch.arange(len(labels)).chunk(2)[step % 2]
        output, positions = model(inputs[rows]), targets.shape[1]
        if "cnn" in name:
            loss = cross_entropy(output, labels[rows])
        else:
            loss = (output[:, :positions] - targets[rows]).norm(dim=1).mean()
        if name == "two-heads":
            loss = loss + 0.5 * cross_entropy(output[:, positions:], shares[rows])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if name == "two-heads":
            cycle.step()
        result["losses"].append(float(f"{loss.item():.8g}"))
        if step == 0:
            result |= first_step(model, inputs[rows], output)
    print(json.dumps({"name": name} | result))


run("mlp", mlp(22, 2), 1e-3)
run("two-heads", mlp(130, 24), 1e-2, decay=0.1)
run("cnn", cnn(), 7.6e-5)
run("smooth-cnn", smoothed(cnn()), 7.6e-5)
