"""The simulated head, turning to wherever the model looks."""

from saliency_ros import Attention
from saliency_ros.demo.head import FOCAL, SIZE, Head
from saliency_ros.imaging.calibration import ray
from tools.rig.messages import camera_info

RATE = 30


def follow_gaze(world, settings, seconds):
    """Yield the time, the head and the result of each frame."""
    head, attention, info = Head(world), Attention(settings), camera_info(SIZE, FOCAL)
    for at in range(seconds * RATE):
        result = attention.step(head.view(at / RATE), at / RATE)
        yield at / RATE, head, result
        if result.focus:
            head.aim(ray(info, SIZE, result.focus.x, result.focus.y, rectified=False), head.pose)
        head.move(1 / RATE)
