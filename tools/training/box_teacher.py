"""The teacher of boxes: DETR finds the objects that people did not box."""

from __future__ import annotations

import cv2
import numpy as np
import torch
from torchvision.ops import box_convert, box_iou, nms
from tqdm import tqdm
from transformers import AutoModelForObjectDetection

from saliency_ros.arrays import Array
from tools.training.photos import Photo

DETECTOR = "facebook/detr-resnet-50"
SURE = 0.8  # a box under this confidence is neither an object nor background to the student
_DOUBTFUL = 0.35
_PARTS = {"tie", "handbag", "backpack"}  # worn, so a crop of the wearer has them
_MEAN, _SPREAD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


class Detector:
    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._model = AutoModelForObjectDetection.from_pretrained(DETECTOR).eval()
        self._model.to(device, torch.bfloat16, memory_format=torch.channels_last)

    @torch.no_grad()
    def detect(self, bgr: Array, scale: float) -> Array:
        """Return (n, 5): left, top, right and bottom in `bgr`, which is seen at `scale`; and confidence."""
        size = [max(round(side * scale / 32), 1) * 32 for side in bgr.shape[1::-1]]
        rgb = (cv2.resize(bgr, size, interpolation=cv2.INTER_CUBIC)[..., ::-1] / 255 - _MEAN) / _SPREAD
        output = self._model(torch.tensor(rgb[None]).movedim(-1, 1).to(self._device, torch.bfloat16))
        confidence, kinds = output.logits[0].float().cpu().softmax(-1)[:, :-1].max(-1)
        boxes = box_convert(output.pred_boxes[0].float().cpu(), "cxcywh", "xyxy").clamp(0, 1)
        whole = torch.tensor([self._model.config.id2label.get(int(kind)) not in _PARTS for kind in kinds])
        found = torch.column_stack([boxes * torch.tensor(bgr.shape[1::-1] * 2), confidence])
        found = found[whole & (confidence > _DOUBTFUL)]
        return found[nms(found[:, :4], found[:, 4], 0.7)].numpy()


def label_boxes(photos: list[Photo], device: torch.device) -> list[Array]:
    """Return (n, 5) for each photo, as `Detector.detect` does. People's boxes have a confidence of 1."""
    detector, labels = Detector(device), []
    for photo in tqdm(photos, "boxes", mininterval=10):
        given = np.empty((0, 5)) if photo.boxes is None else np.column_stack([photo.boxes, np.ones(len(photo.boxes))])
        if photo.boxes is None or photo.mask is not None:
            pixels = 384 * 512 if photo.mask is None else 288 * 416  # those with masks are small
            given = _joined(given, detector.detect(photo.image, np.sqrt(pixels / photo.image[..., 0].size)))
        labels.append(given.astype(np.float32))
    return labels


def _joined(given: Array, found: Array) -> Array:
    """A mask may join several objects, or a rider and a horse. So where the detector is sure of the parts, they win."""
    overlap = box_iou(torch.tensor(given[:, :4]).float(), torch.tensor(found[:, :4])).numpy()
    sure = overlap * (found[:, 4] > SURE)
    split = ((sure > 0.2).sum(axis=1) > 1) & (sure.max(axis=1, initial=0) < 0.85)
    return np.concatenate([given[~split], found[overlap[~split].max(axis=0, initial=0) < 0.55]])
