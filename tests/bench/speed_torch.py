"""PyTorch trains the network that our model file describes, on the same examples."""

import os
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from speed_peer import Outcome, Record, agreed, fastest, features, floats, pixels, positions
from speed_peer import records, timed

CORES = len(os.sched_getaffinity(0))
Loss = Callable[[Tensor, Tensor], Tensor]


class Resize(nn.Module):
    """From bytes with the channels last to the square that a network takes."""

    def __init__(self, side: int) -> None:
        super().__init__()
        self.side = side

    def forward(self, images: Tensor) -> Tensor:
        scaled = images.permute(0, 3, 1, 2).float() / 255
        return nn.functional.interpolate(scaled, (self.side, self.side), mode="bilinear")


class Flatten(nn.Module):
    def forward(self, maps: Tensor) -> Tensor:
        return maps.permute(0, 2, 3, 1).flatten(1)


def module_of(layer: Record, inputs: int) -> tuple[nn.Module, dict[str, np.ndarray]]:
    """A saved layer, and its tensors in PyTorch's layout."""
    outputs = layer["channels"]
    names = dict(weights="weight", biases="bias", means="running_mean", variances="running_var")
    state = {name: floats(layer[key]) for key, name in names.items() if key in layer}
    if layer["kind"] == "dense":
        state["weight"] = state["weight"].reshape(-1, outputs).T
        return nn.Linear(state["weight"].shape[1], outputs), state
    if layer["kind"] == "convolution":
        side = layer["rows"]
        state["weight"] = state["weight"].reshape(side, side, inputs, outputs).transpose(3, 2, 0, 1)
        return nn.Conv2d(inputs, outputs, side, padding=layer["pad_rows"], bias=False), state
    return {"batch-norm": nn.BatchNorm2d(outputs), "max-pool": nn.MaxPool2d(2)}[
        layer["kind"]
    ], state


def rebuild(member: Record, trained: bool) -> nn.Module:
    network = member["network"]
    has_maps = network["rows"] > 1
    modules: list[nn.Module] = [Resize(network["rows"])] if has_maps else []
    inputs = network["channels"]
    for layer in network["layers"]:
        module, state = module_of(layer, inputs)
        if trained:
            module.load_state_dict({name: torch.tensor(value) for name, value in state.items()})
        modules += [Flatten(), module] if has_maps and layer["kind"] == "dense" else [module]
        if "slope" in layer:
            modules.append(nn.LeakyReLU(layer["slope"], inplace=True))
        inputs = layer["channels"]
    return nn.Sequential(*modules).to(memory_format=torch.channels_last)


def train(
    ours: str, inputs: np.ndarray, targets: np.ndarray, loss: Loss, batch: int, threads: list[int]
) -> tuple[Outcome, float, float]:
    """Also gives the last epoch's loss: ours, then PyTorch's."""
    member = next(records(ours, "member"))
    history = member["history"]["loss"]
    np.savez("examples.npz", inputs=inputs, targets=targets)

    def run(thread_count: int, epochs: int, count: int) -> float:
        torch.set_num_threads(thread_count)
        torch.manual_seed(1)
        x, y = (torch.from_numpy(array[:count]) for array in np.load("examples.npz").values())
        model = rebuild(member, trained=False)
        optimizer = torch.optim.Adam(model.parameters(), member.get("rate", 1e-3), fused=True)
        for _ in range(epochs):
            order, losses = torch.randperm(len(x)), []
            for some_x, some_y in zip(x[order].split(batch), y[order].split(batch)):
                optimizer.zero_grad()
                error = loss(model(some_x), some_y)
                error.backward()
                optimizer.step()
                losses.append(error.detach())
        torch.save(model.state_dict(), "peer.pt")
        return float(torch.stack(losses).mean())

    sample = batch if inputs.ndim > 2 else 100 * batch
    best = fastest(threads, lambda thread_count: run(thread_count, 1, sample))
    name = f"PyTorch, fused Adam, {best} of {CORES} threads"
    outcome, last = timed(name, lambda: run(best, len(history), len(inputs)))
    return outcome, history[-1], last


def mean_distance(output: Tensor, wanted: Tensor) -> Tensor:
    return (output - wanted).norm(dim=1).mean()


def train_mlp(ours: str, rows: str) -> Outcome:
    places = positions(rows, "scan")
    targets = ((places - places.min(0)) / np.ptp(places, axis=0)).astype("f4")
    outcome, our, their = train(ours, features(rows), targets, mean_distance, 32, [1, CORES])
    return agreed(outcome, our < 1.15 * their, f"loss {our:.3f} against {their:.3f}")


def train_cnn(ours: str, images: str) -> Outcome:
    _, zones = np.unique([scan["zone"] for scan in records(images, "scan")], return_inverse=True)
    outcome, our, their = train(ours, pixels(images), zones, nn.CrossEntropyLoss(), 16, [CORES])
    return agreed(outcome, our < 1.5 * their, f"loss {our:.2f} against {their:.2f}")
