import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo, RegionOfInterest

from saliency_ros import Focus
from saliency_ros.imaging.calibration import focal_length, fovea_box, ray, ray_along
from saliency_ros.settings import Fovea
from tools.rig.messages import camera_info

pytestmark = pytest.mark.compatibility

DIRECTION = np.array([0.4, -0.3, 1]) / np.linalg.norm([0.4, -0.3, 1])
VGA, ZERO = (640, 480), np.zeros(3)


@pytest.mark.parametrize(
    "model, d",
    [
        ("plumb_bob", []),
        ("plumb_bob", [-0.35, 0.12, 0.002, -0.001, 0.0]),
        ("rational_polynomial", [0.5, -0.1, 0.0, 0.0, 0.01, 0.8, 0.0, 0.0]),
        ("equidistant", [0.05, -0.01, 0.0, 0.0]),
    ],
)
def test_the_ray_undoes_distortion(model, d):
    info = camera_info(distortion_model=model, d=d)
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    pixel = project(DIRECTION[None, None], ZERO, ZERO, np.reshape(info.k, (3, 3)), np.array(d))[0].ravel()
    assert ray(info, VGA, *pixel, rectified=False) == pytest.approx(DIRECTION, abs=1e-4)


def test_the_corner_of_a_wide_lens():
    info = camera_info(focal=330, d=[-0.3, 0.09, 0.0, 0.0, -0.008])
    direction = ray(info, VGA, 5, 5, rectified=False)
    pixel = cv2.projectPoints(direction[None], ZERO, ZERO, np.reshape(info.k, (3, 3)), np.array(info.d))[0]
    assert pixel.ravel() == pytest.approx((5, 5), abs=0.02)


def test_a_rectified_image_uses_p_and_no_distortion():
    info = camera_info(d=[-0.3, 0.0, 0.0, 0.0, 0.0], p=camera_info(focal=400).p)
    assert ray(info, VGA, 320 + 160, 240 - 120, rectified=True) == pytest.approx(DIRECTION)


def test_the_raw_and_the_rectified_image_of_a_stereo_camera_agree():
    turn = cv2.Rodrigues(np.array([0.02, -0.05, 0.01]))[0]
    info = camera_info(d=[-0.2, 0.05, 0.0, 0.0, 0.0], r=turn.ravel(), p=camera_info(focal=450).p)
    k, p = np.reshape(info.k, (3, 3)), np.reshape(info.p, (3, 4))
    sources = cv2.initUndistortRectifyMap(k, np.array(info.d), turn, p, VGA, cv2.CV_32FC1)
    raw = ray(info, VGA, *(each[100, 500] for each in sources), rectified=False)
    assert raw == pytest.approx(ray(info, VGA, 500, 100, rectified=True), abs=1e-4)


def test_binning_and_roi():
    info = camera_info(binning_x=2, binning_y=2, roi=RegionOfInterest(x_offset=200, y_offset=50, width=400, height=300))
    assert ray(info, (200, 150), (520 - 200) / 2, (90 - 50) / 2, rectified=False) == pytest.approx(DIRECTION)


@pytest.mark.parametrize(
    "info, reason",
    [
        (None, "no CameraInfo"),
        (CameraInfo(), "not calibrated"),
        (camera_info((1280, 720)), "1280x720 images, but they are 640x480"),
        (camera_info(distortion_model="mystery", d=[0.1]), "mystery"),
        (camera_info(r=np.ones(9)), "R is not a rotation"),
    ],
)
def test_gaze_is_withheld_with_a_reason(info, reason):
    with pytest.raises(ValueError, match=reason):
        ray(info, VGA, 10, 10, rectified=False)


def test_a_direction_is_turned_as_a_pixels_ray_is():
    turn = cv2.Rodrigues(np.array([0.02, -0.05, 0.1]))[0]
    centred = camera_info((641, 481), r=turn.ravel(), k=camera_info().k)
    behind = DIRECTION * (1, 1, -1)
    assert ray_along(centred, (641, 481), behind, rectified=False) == pytest.approx(turn @ behind)
    assert ray_along(centred, (641, 481), behind, rectified=True) == pytest.approx(behind, abs=0.002)
    corner = camera_info(r=turn.ravel(), roi=RegionOfInterest(x_offset=400, y_offset=20, width=201, height=101))
    assert ray_along(corner, (201, 101), (0, 0, 1), False) == pytest.approx(ray(corner, (201, 101), 100, 50, False))


def test_the_focal_length_is_in_the_images_own_pixels():
    info = camera_info(binning_x=2, binning_y=2, p=camera_info(focal=400).p)
    assert (focal_length(info, (320, 240), False), focal_length(info, (320, 240), True)) == (250, 200)
    for useless in (None, CameraInfo(), info, camera_info(focal=np.nan), camera_info(focal=0.5)):
        assert focal_length(useless, VGA, False) is None


def test_the_fovea_slides_inwards_and_never_outgrows_the_frame():
    assert fovea_box(Focus(630, 5, 1), VGA, Fovea()) == (416, 0, 224, 224)
    assert fovea_box(Focus(50, 50, 1), (100, 300), Fovea()) == (0, 0, 100, 224)
