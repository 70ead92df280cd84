"""The shipped network: one backbone for gaze and boxes. It is exported in parts, which can run on successive frames."""

from __future__ import annotations

from pathlib import Path

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

BACKBONE = "tf_mobilenetv3_small_minimal_100.in1k"
STRIDE = 8


def _conv(inputs: int, outputs: int, size: int, relu: bool = True) -> nn.Sequential:
    layers = [nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False), nn.BatchNorm2d(outputs)]
    return nn.Sequential(*layers, *[nn.ReLU()] * relu)


class _Context(nn.Module):
    """The whole picture's summary lets a place be judged against all others, as pop-out needs."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(width, width, 1), nn.Sigmoid())

    def forward(self, features: Tensor) -> Tensor:
        return features * self.gate(features)


class _Merge(nn.Module):
    """Joins coarse features to those of twice the resolution."""

    def __init__(self, fine: int, width: int, *after: nn.Module) -> None:
        super().__init__()
        self.side, self.after = _conv(fine, width, 1, relu=False), nn.Sequential(*after)

    def forward(self, fine: Tensor, coarse: Tensor) -> Tensor:
        return self.after(functional.relu(self.side(fine) + functional.interpolate(coarse, scale_factor=2.0)))


class Student(nn.Module):
    """Maps RGB in 0..1, with sides that are multiples of 32, to six maps at 1/8 of the size.

    They are the log density of gaze; the logit of an object's centre; and the logarithms of the distances, in cells,
    to that object's left, top, right and bottom.
    """

    def __init__(self) -> None:
        super().__init__()
        backbone = timm.create_model(BACKBONE, pretrained=True, pad_type="")
        backbone.conv_stem.weight.data *= 2  # it was trained on -1..1, and its batch norm takes up the offset
        blocks = backbone.blocks
        head = nn.Conv2d(32, 6, 3, padding=1)
        head.weight.data *= 0.1
        head.bias.data = torch.tensor([0.0, -4.0, 1.0, 1.0, 1.0, 1.0])
        # The name of each part's output, those of its inputs, and the part. All cost about the same.
        parts = [
            ("down4", ["rgb"], nn.Sequential(backbone.conv_stem, backbone.bn1, blocks[0]).requires_grad_(False)),
            ("down8", ["down4"], blocks[1]),
            ("down16", ["down8"], nn.Sequential(blocks[2], blocks[3])),
            ("up32", ["down16"], nn.Sequential(blocks[4], _conv(96, 96, 3), _Context(96), _conv(96, 64, 1, False))),
            ("up16", ["down16", "up32"], _Merge(48, 64, _conv(64, 64, 3), _conv(64, 32, 3, relu=False))),
            ("maps", ["down8", "up16"], _Merge(24, 32, _conv(32, 32, 3), head)),
        ]
        self._inputs = {name: inputs for name, inputs, _ in parts}
        self.parts = nn.ModuleDict({name: part for name, _, part in parts})

    def forward(self, rgb: Tensor) -> Tensor:
        return self._tensors(rgb)["maps"]

    def _tensors(self, rgb: Tensor) -> dict[str, Tensor]:
        tensors = {"rgb": rgb}
        for name, part in self.parts.items():
            tensors[name] = part(*(tensors[each] for each in self._inputs[name]))
        return tensors

    @torch.no_grad()
    def export(self, folder: Path) -> None:
        """Write one ONNX file for each part, numbered in the order in which they run."""
        tensors = self.cpu().eval()._tensors(torch.zeros(1, 3, 288, 384))
        for at, (name, part) in enumerate(self.parts.items()):
            inputs = self._inputs[name]
            torch.onnx.export(
                part,
                tuple(tensors[each] for each in inputs),
                folder / f"{at}_{name}.onnx",
                input_names=inputs,
                output_names=[name],
                dynamic_axes={each: {2: f"{each}_rows", 3: f"{each}_columns"} for each in (*inputs, name)},
                opset_version=13,
                dynamo=False,
            )
