"""Fits the student to the teachers' labels."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from tools.training.losses import box_loss, box_targets, gaze_loss
from tools.training.student import Student
from tools.training.views import Views

_CHECKPOINT_STEPS = 500


class _Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised by Newton-Schulz steps (Jordan et al. 2024). PyTorch's own takes no convolutions."""

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            weights = group["params"]
            gradient = torch.stack([weight.grad.flatten(1) for weight in weights])
            momentum = self.state[weights[0]].setdefault("momentum", torch.zeros_like(gradient))
            update = gradient.lerp_(momentum.lerp_(gradient, 0.05), 0.95)
            update /= update.norm(dim=(1, 2), keepdim=True) + 1e-7
            for _ in range(5):
                gram = update @ update.mT
                update = 3.4445 * update + (-4.775 * gram + 2.0315 * gram @ gram) @ update
            for weight, change in zip(weights, update, strict=True):
                weight.mul_(1 - 0.02 * group["lr"]).sub_(change.reshape(weight.shape), alpha=group["lr"])


def distil(student: Student, views: Views, steps: int, seed: int, checkpoint: Path) -> None:
    """Train for `steps`, going on from `checkpoint` if it exists."""
    by_shape: dict[torch.Size, list[nn.Parameter]] = {}
    others = []
    device = next(student.parameters()).device
    for weight in filter(lambda each: each.requires_grad, student.parameters()):
        mixes_channels = weight.ndim == 4 and min(weight.shape[:2]) >= 16
        (by_shape.setdefault(weight.shape, []) if mixes_channels else others).append(weight)
    optimisers = [
        _Muon([{"params": weights} for weights in by_shape.values()], {"lr": 0.0}),
        torch.optim.AdamW(others, weight_decay=0.01),
    ]
    parts = [student, *optimisers]
    start = 0
    if checkpoint.exists():
        start, states = torch.load(checkpoint, map_location=device)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    student.train()
    progress, mean_losses = tqdm(range(start, steps), "student", mininterval=20), np.zeros(2)
    for step in progress:
        if step % _CHECKPOINT_STEPS == 0:
            torch.save((step, [part.state_dict() for part in parts]), checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
        pictures, gaze, boxes = views.batch(np.random.default_rng([seed, step]))
        targets = np.stack([box_targets(each, gaze.shape[1:]) for each in boxes])
        rgb, density, wanted = (torch.from_numpy(each).to(device) for each in (pictures, gaze, targets))
        with torch.autocast(device.type, torch.bfloat16):
            maps = student(rgb.movedim(-1, 1)).float()
        losses = torch.stack([gaze_loss(maps[:, 0], density), box_loss(maps[:, 1:], wanted)])
        student.zero_grad()
        losses.sum().backward()
        for optimiser, peak_rate in zip(optimisers, (0.007, 0.0015), strict=True):
            for group in optimiser.param_groups:
                group["lr"] = peak_rate * min((step + 1) / 100, 1 - step / steps)
            optimiser.step()
        mean_losses += 0.01 * (losses.detach().cpu().numpy() - mean_losses)
        progress.set_postfix(gaze=mean_losses[0], boxes=mean_losses[1], refresh=False)
    student.eval()
