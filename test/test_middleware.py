"""What differs between RMW implementations: advice, and the evidence of a second camera."""

import pytest

from saliency_ros.ros.middleware import get_discovery_advice, get_frame_loss_advice, select_local_middleware
from saliency_ros.ros.source_monitor import FrameOrigin, SourceMonitor

# What rclpy reports of a message, as (sequence numbers, publisher gid).
REPORTS = {
    "Humble, or CycloneDDS on Jazzy": (0, 0),
    "Jazzy": (1, 0),
    "CycloneDDS on Lyrical": (0, 1),
    "Lyrical": (1, 1),
}


@pytest.mark.parametrize(
    ("rmw_identifier", "expected"),
    [
        ("rmw_fastrtps_cpp", ["_DEFAULT_PROFILES_FILE="]),
        ("rmw_fastrtps_dynamic_cpp", ["_DEFAULT_PROFILES_FILE="]),
        ("rmw_cyclonedds_cpp", ["net.core.rmem_max"]),
        ("rmw_zenoh_cpp", ["rmw_zenohd"]),
        ("rmw_connextdds", []),
    ],
)
def test_advice_fits_the_middleware(rmw_identifier, expected):
    advice = get_frame_loss_advice(rmw_identifier) + get_discovery_advice(rmw_identifier)
    assert [
        text for text in ("_DEFAULT_PROFILES_FILE=", "net.core.rmem_max", "rmw_zenohd") if text in advice
    ] == expected
    assert "image_transport:=compressed" in advice


@pytest.mark.parametrize("report", REPORTS.values(), ids=REPORTS)
@pytest.mark.parametrize("camera_count", [1, 2])
def test_a_second_publisher_counts_only_while_it_sends_frames(report, camera_count):
    monitor, (is_numbered, has_gid) = SourceMonitor(lambda: 2), report
    for index in range(1, 10):
        for camera in range(camera_count):
            gid = {"data": bytes([camera])} if has_gid else None
            monitor.add_frame(FrameOrigin("optical", index / 30 - camera / 10, index if is_numbered else None, gid))
    assert monitor.is_mixed == (camera_count == 2)


@pytest.mark.parametrize(
    ("installed", "expected"),
    [((), "fastrtps"), (("cyclonedds", "fastrtps", "zenoh"), "fastrtps"), (("cyclonedds", "zenoh"), "cyclonedds")],
)
def test_the_demo_selects_an_installed_dds(tmp_path, monkeypatch, installed, expected):
    (index := tmp_path / "share/ament_index/resource_index/rmw_typesupport").mkdir(parents=True)
    for name in installed:
        (index / f"rmw_{name}_cpp").touch()
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    assert select_local_middleware() == f"rmw_{expected}_cpp"
