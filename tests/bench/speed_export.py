"""speed_export.py NETWORK SOURCE OUT: a timm network or our `classic` model, as ONNX."""

import pathlib
import sys

import torch
from torch import Tensor, nn

from speed_peer import records
from speed_torch import Flatten, Resize, rebuild

sys.path.append(str(pathlib.Path(__file__).parent.parent / "reference"))
import featx  # noqa: E402


class Extractor(nn.Module):
    def __init__(self, name: str, weights: str) -> None:
        super().__init__()
        self.network = featx.load(name, weights)
        self.config = self.network.pretrained_cfg

    def forward(self, images: Tensor) -> Tensor:
        mean, deviation = (torch.tensor(self.config[key]).view(3, 1, 1) for key in ("mean", "std"))
        return self.network.forward_features((images - mean) / deviation)


def export(name: str, source: str, out: str) -> None:
    if name == "classic":
        model = rebuild(next(records(source, "member")), trained=True)
    else:
        model = nn.Sequential(Resize(224), Extractor(name, source), Flatten())
    example = (torch.zeros(1, 12, 6, 3, dtype=torch.uint8),)
    axes = {"images": {0: "count"}}
    torch.onnx.export(
        model.eval(), example, out, input_names=["images"], dynamic_axes=axes, dynamo=False
    )


if __name__ == "__main__":
    export(*sys.argv[1:])
