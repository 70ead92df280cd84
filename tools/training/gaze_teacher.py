"""The teacher of gaze: a small read-out on a frozen DINOv2, fitted to human fixations."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm
from transformers import AutoModel

from saliency_ros.arrays import Array
from tools.training.photos import GAZE_SETS, Photo

_BACKBONE = "facebook/dinov2-small"
_LAYERS = (4, 8, 12)
_PATCH = 14
_TOKENS = (18, 24)  # rows and columns for a landscape photo
_BATCH = 16
_HUMAN_SHARE = 0.25  # of a label


class _Example(NamedTuple):
    features: Tensor  # (rows, columns, features)
    density: Tensor  # of fixations, at twice that size
    offsets: Tensor  # squared, from the photo's centre: (2, rows, columns)
    dataset: Tensor


class _Readout(nn.Sequential):
    def __init__(self, features: int) -> None:
        super().__init__(
            nn.Conv2d(features, 64, 1),
            nn.GELU(),
            nn.Dropout2d(0.1),
            nn.Conv2d(64, 32, 3, padding=1, padding_mode="replicate"),
            nn.GELU(),
            nn.Upsample(scale_factor=2, mode="bilinear"),
            nn.Conv2d(32, 8, 3, padding=1, padding_mode="replicate"),
            nn.GELU(),
            nn.Conv2d(8, 1, 1),
        )
        # Each data set's habit of looking at the centre goes here, so that the maps stay free of it.
        self.centre = nn.Parameter(torch.ones(len(GAZE_SETS), 2))

    def predict(self, examples: list[_Example]) -> tuple[Tensor, Tensor, Tensor]:
        """Return the log density, the centre term and the fixation density."""
        features, density, offsets, dataset = (torch.stack(part) for part in zip(*examples, strict=True))
        with torch.autocast(features.device.type, torch.bfloat16):
            logits = self(features.movedim(-1, 1))[:, 0]
        return logits.float(), -10 * (self.centre[dataset][..., None, None] * offsets).sum(1), density


@torch.no_grad()
def _example(backbone: nn.Module, photo: Photo, rng: np.random.Generator | None) -> _Example:
    """The whole photo, or with `rng` a mirrored crop, which keeps the read-out from learning places."""
    sides = np.array(photo.image.shape[:2])
    size = (sides * (rng.uniform(0.65, 0.9) if rng else 1)).astype(int)
    top, left = corner = rng.integers(sides - size + 1) if rng else (0, 0)
    tokens = _TOKENS if sides[0] <= sides[1] else _TOKENS[::-1]
    crop = photo.image[top : top + size[0], left : left + size[1], ::-1]
    rgb = cv2.resize(crop, (tokens[1] * _PATCH, tokens[0] * _PATCH), interpolation=cv2.INTER_AREA) / 255
    edges = [
        np.linspace(start, start + side, 2 * count + 1) for start, side, count in zip(corner, size, tokens, strict=True)
    ]
    fixations = np.empty((0, 2)) if photo.fixations is None else photo.fixations
    density = cv2.GaussianBlur(np.histogram2d(*fixations.T[::-1], edges)[0], (0, 0), 0.9) + 1e-6
    centres = [(edge[1:] + edge[:-1]) / 2 / side - 0.5 for edge, side in zip(edges, sides, strict=True)]
    normalised = ((rgb - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)).transpose(2, 0, 1)
    arrays = (normalised, density / density.sum(), np.stack(np.meshgrid(*centres, indexing="ij")) ** 2)
    picture, target, offsets = (
        torch.tensor((each[..., ::-1] if rng else each).copy(), dtype=torch.float32, device=backbone.device)
        for each in arrays
    )
    states = backbone(picture[None].bfloat16(), output_hidden_states=True).hidden_states
    features = torch.cat([functional.layer_norm(states[at][0, 1:], states[at].shape[-1:]) for at in _LAYERS], -1)
    return _Example(features.unflatten(0, tokens), target, offsets, torch.tensor(photo.dataset))


def _fit(examples: list[_Example], epochs: int, rng: np.random.Generator) -> _Readout:
    readout = _Readout(examples[0].features.shape[-1]).to(
        examples[0].features.device, memory_format=torch.channels_last
    )
    batches = []
    for _ in range(epochs):
        order = sorted(rng.permutation(len(examples)), key=lambda at: len(examples[at].features))
        batches += list(rng.permutation(np.resize(order, (len(order) // _BATCH, _BATCH))))
    batches = [batch for batch in batches if len({len(examples[at].features) for at in batch}) == 1]
    optimiser = torch.optim.AdamW(readout.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=len(batches))
    for batch in tqdm(batches, "read-out", mininterval=10):
        logits, centre, density = readout.predict([examples[at] for at in batch])
        optimiser.zero_grad()
        functional.cross_entropy((logits + centre).flatten(1), density.flatten(1)).backward()
        optimiser.step()
        schedule.step()
    return readout.eval()


def label_gaze(photos: list[Photo], seed: int, device: torch.device) -> list[Array]:
    """Return a density free of centre bias for each photo. Its own fixations are mixed in, unless it is held out."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    backbone = AutoModel.from_pretrained(_BACKBONE).to(device, torch.bfloat16).eval()
    taught = [at for at, photo in enumerate(photos) if photo.fixations is not None and not photo.held_out]
    whole = {at: _example(backbone, photos[at], None) for at in tqdm(taught, "photos", mininterval=10)}
    crops = [_example(backbone, photos[at], rng) for at in tqdm(taught, "crops", mininterval=10)]
    readout = _fit([*whole.values(), *crops], 5, rng)
    labels = []
    with torch.no_grad():
        for at, photo in enumerate(tqdm(photos, "gaze", mininterval=10)):
            example = whole.get(at) or _example(backbone, photo, None)
            logits, centre, human = (part[0] for part in readout.predict([example]))
            predicted = (logits + centre).flatten().softmax(0).view_as(human)
            # People's fixations correct the teacher by their ratio to its prediction, in which the centre bias cancels.
            correction = ((human + 0.3 / human.numel()) / (predicted + 0.3 / human.numel())).clamp(max=4)
            share = _HUMAN_SHARE * (at in whole)
            density = logits.exp() * (1 - share + share * correction)
            # Halfway between the teacher's own level and equal totals, for photos that meet in a mosaic.
            labels.append((density / density.mean().sqrt()).cpu().numpy())
    return labels
