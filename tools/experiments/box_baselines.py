"""What plain OpenCV does on the box sets. Each function makes a fresh watcher for the evaluation."""

import cv2
import numpy as np

from saliency_ros.evaluation.boxes import SOMETHING, Box, Seen, highest_point
from saliency_ros.imaging.frame import CELL, shrink, working_size

_WORKING_WIDTH = 320
_LEAST_BLOB = 20  # working pixels
_JOINED = np.ones((7, 7), np.uint8)  # parts of a blob that are nearer than this
_LIT_DISTANCE = 0.5  # working pixels from the epipolar line
_COLOUR_BINS = 16  # along each of blue, green and red
_CENTRED_SIDE = 0.7  # of the picture's


def _working(frame):
    return shrink(frame, working_size(*frame.shape[1::-1], _WORKING_WIDTH))


def _middle(box):
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def mog2():
    """Background subtraction. The boxes are its blobs, and the focus is on the largest."""
    background = cv2.createBackgroundSubtractorMOG2(detectShadows=False)

    def watch(frame, _):
        small = _working(frame)
        foreground = cv2.morphologyEx(background.apply(small), cv2.MORPH_OPEN, None)
        blobs = cv2.connectedComponentsWithStats(cv2.morphologyEx(foreground, cv2.MORPH_CLOSE, _JOINED))[2][1:]
        blobs = sorted((blob for blob in blobs if blob[4] >= _LEAST_BLOB), key=lambda blob: -blob[4])
        scale = np.tile(np.divide(frame.shape[1::-1], small.shape[1::-1]), 2)
        regions = [Box(*blob[:4] * scale) for blob in blobs]
        return Seen(_middle(regions[0]) if regions else None, regions, activity=float(bool(regions)))

    return watch


def epipolar_flow():
    """DIS flow, less what a still scene explains: each cell's distance from its epipolar line."""
    dis, last = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST), []

    def watch(frame, _):
        last[:] = [*last[-1:], cv2.cvtColor(_working(frame), cv2.COLOR_BGR2GRAY)]
        flow = dis.calc(last[-1], last[0], None)[CELL // 2 :: CELL, CELL // 2 :: CELL]
        now = (np.indices(flow.shape[:2], np.float32)[::-1].reshape(2, -1).T + 0.5) * CELL
        before = now + flow.reshape(-1, 2)
        matrix = cv2.findFundamentalMat(now, before, cv2.FM_RANSAC, _LIT_DISTANCE / 2, 0.99)[0]
        motion = np.zeros(flow.shape[:2])
        if matrix is not None:
            lines = cv2.computeCorrespondEpilines(now[:, None], 1, matrix)[:, 0]
            distances = np.abs((lines[:, :2] * before).sum(axis=1) + lines[:, 2])
            motion = (SOMETHING / _LIT_DISTANCE * distances).reshape(motion.shape)
        return Seen(highest_point(motion, frame.shape[1::-1]), motion=motion)

    return watch


def centred_box():
    def watch(frame, _):
        box = [side * share for share in ((1 - _CENTRED_SIDE) / 2, _CENTRED_SIDE) for side in frame.shape[1::-1]]
        return Seen(_middle(box), [Box(*box)])

    return watch


def csrt(first, box):
    """The CSRT tracker. The focus is the middle of its box."""
    tracker = cv2.TrackerCSRT_create()
    tracker.init(first, [round(value) for value in box])

    def watch(frame, _):
        tracked, now = tracker.update(frame)
        return Seen(_middle(now) if tracked else None)

    return watch


def back_projection(example):
    """The focus is on the window, of the example's size, whose colours are most the example's and least the frame's."""

    def histogram(picture):
        return cv2.calcHist([picture], [0, 1, 2], None, [_COLOUR_BINS] * 3, [0, 256] * 3)

    def watch(frame, _):
        ratio = np.minimum(histogram(example) / (histogram(frame) + 1), 1)
        likelihood = ratio[tuple(np.moveaxis(frame // (256 // _COLOUR_BINS), 2, 0))]
        return Seen(highest_point(cv2.blur(likelihood, example.shape[1::-1]), frame.shape[1::-1]))

    return watch
