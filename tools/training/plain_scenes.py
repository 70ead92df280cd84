"""Drawn scenes, labelled by construction. Photographs hold no blank walls or search arrays, and robots meet both."""

from __future__ import annotations

import cv2
import numpy as np

from saliency_ros.arrays import Array

_SIZE = (384, 288)
_LABEL_SIZE = (48, 36)
# Densities, where a photo's mean is 1.
_WALL, _BOLD = 0.01, 40.0
_CLEAR, _FULL = 16.0, 120.0  # grey levels at which a shape is surely an object, and at which it is as bold as any


def plain_scene(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """Return a wall that is blank, or holds a few shapes or an array with an odd one out; its gaze; and its boxes."""
    wall = np.clip(rng.uniform(0, 255) + rng.normal(0, 15, 3) * (rng.random() < 0.5), 0, 255)
    mottling = rng.choice([0, rng.uniform(2, 11)], p=[0.65, 0.35])
    view = _wall(wall, mottling, rng)
    kind = rng.choice(["blank", "objects", "array"], p=[0.15, 0.5, 0.35])
    targets, boxes = [], []
    if kind == "objects":
        for radius in sorted(np.exp(rng.uniform(0.3, 4.6, rng.integers(1, 6))), reverse=True):
            place, colour = rng.uniform(0.04, 0.96, 2) * _SIZE, _colour(wall, rng, 6 + 4 * mottling)
            if any(
                (np.clip(place, np.array(box[:2]) - radius, np.array(box[2:4]) + radius) == place).all()
                for box in boxes
            ):
                continue
            slimness, angle = min(rng.uniform(0.3, 1.3), 1), rng.choice([0, 90, rng.uniform(0, 180)])
            contrast = np.abs(colour - wall).max()
            box = _draw(view, place, (2 * radius, 2 * radius * slimness), angle, colour, rng.random() < 0.5)
            boxes.append((*box, 1 if contrast > _CLEAR else 0.5))
            targets.append((place, max(radius / 2, 6), min(contrast / _FULL, 1) ** 1.5))
    if kind == "array":
        odd, boxes = _search_array(view, wall, _CLEAR + 4 * mottling, rng)
        targets.append((odd, 7, 1))
    ys, xs = (np.mgrid[: _LABEL_SIZE[1], : _LABEL_SIZE[0]] + 0.5) * _SIZE[0] / _LABEL_SIZE[0]
    density = np.full(xs.shape, _WALL)
    for (x, y), spread, boldness in targets:
        density += _BOLD * boldness * np.exp(-((xs - x) ** 2 + (ys - y) ** 2) / (2 * spread**2))
    if rng.random() < 0.3:  # vignetting
        squared = cv2.resize((xs / _SIZE[0] - 0.5) ** 2 + (ys / _SIZE[1] - 0.5) ** 2, _SIZE)
        view = (view * (1 - rng.uniform(0, 1.2) * squared[..., None])).astype(np.uint8)
    return view, density.astype(np.float32), np.array(boxes, np.float32).reshape(-1, 5)


def _wall(colour: Array, mottling: float, rng: np.random.Generator) -> Array:
    shading = cv2.resize(rng.normal(0, rng.choice([0, 12]), (2, 2)), _SIZE)
    for side in np.exp(rng.uniform(0.5, 3.5, 3)) if mottling else ():
        shading += cv2.resize(rng.normal(0, mottling, (int(_SIZE[1] / side), int(_SIZE[0] / side))), _SIZE)
    return np.clip(colour + shading[..., None], 0, 255).astype(np.uint8)


def _search_array(view: Array, wall: Array, least: float, rng: np.random.Generator) -> tuple[Array, list]:
    """Return the odd one's place, and the boxes of all."""
    spacing = rng.uniform(25, 70)
    starts = rng.uniform(0.3, 1, 2) * spacing
    xs, ys = (np.arange(start, side - 8, spacing) for start, side in zip(starts, _SIZE, strict=True))
    places = np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)
    places += rng.normal(0, rng.choice([0, 0.06]) * spacing, places.shape)
    by_angle = rng.random() < 0.6
    length, slimness = spacing * rng.uniform(0.4, 0.8), rng.uniform(0.12, 0.35) if by_angle else rng.uniform(0.2, 1)
    angle = odd_angle = rng.choice([0, 45, 90, 135, rng.uniform(0, 180)])
    colour = odd_colour = _colour(wall, rng, least)
    if by_angle:
        odd_angle = angle + rng.choice([45, 90, 90, 135])
    else:
        odd_colour = max((_colour(wall, rng, least) for _ in range(4)), key=lambda other: float(np.std(other - colour)))
    odd, square, boxes = rng.integers(len(places)), rng.random() < 0.6, []
    for index, place in enumerate(places):
        look = (odd_angle, odd_colour) if index == odd else (angle, colour)
        boxes.append((*_draw(view, place, (length, length * slimness), *look, square), 1 if index == odd else 0.5))
    return places[odd], boxes


def _colour(wall: Array, rng: np.random.Generator, least: float) -> Array:
    while True:
        choices = (rng.uniform(0, 255, 3), np.full(3, rng.uniform(0, 255)), wall + rng.normal(0, 20))
        colour = np.clip(choices[rng.choice(3, p=[0.5, 0.3, 0.2])], 0, 255)
        if np.abs(colour - wall).max() > least:
            return colour


def _draw(view: Array, place: Array, size: tuple, angle: float, colour: Array, square: bool) -> tuple[int, ...]:
    """Return the shape's left, top, right and bottom."""
    if square:
        outline = cv2.boxPoints((tuple(place), size, float(angle))).round().astype(np.int32)
    else:
        outline = cv2.ellipse2Poly(
            tuple(map(round, place)), [max(round(side / 2), 1) for side in size], round(angle), 0, 360, 10
        )
    cv2.fillConvexPoly(view, outline, colour.tolist(), cv2.LINE_AA)
    return (*outline.min(axis=0), *(outline.max(axis=0) + 1))
