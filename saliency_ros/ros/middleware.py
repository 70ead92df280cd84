"""Settings and advice that depend on the RMW implementation. Importing this does not load one."""

import os
from importlib.metadata import version
from pathlib import Path

from saliency_ros.settings.shipped import config_folder

_FAST_DDS, _CYCLONE_DDS = "rmw_fastrtps_cpp", "rmw_cyclonedds_cpp"
_JAZZY_RCLPY_MAJOR = 7  # the last that reads the FASTRTPS_ variable. ROS from PyPI sets no ROS_DISTRO


def select_local_middleware() -> str:
    """Return an installed RMW implementation that obeys ROS_AUTOMATIC_DISCOVERY_RANGE, which Zenoh ignores."""
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    entries = "share/ament_index/resource_index/rmw_typesupport/*"
    installed = {entry.name for prefix in prefixes for entry in Path(prefix).glob(entries)}
    # ROS from PyPI has Fast DDS, and no index.
    return _CYCLONE_DDS if _CYCLONE_DDS in installed and _FAST_DDS not in installed else _FAST_DDS


def get_profile_setting() -> tuple[str, str]:
    """Return the environment variable from which this ROS reads a Fast DDS profile, and the shipped profile's path."""
    prefix = "FASTDDS" if int(version("rclpy").partition(".")[0]) > _JAZZY_RCLPY_MAJOR else "FASTRTPS"
    return f"{prefix}_DEFAULT_PROFILES_FILE", str(config_folder() / "fastdds_large_images.xml")


def get_frame_loss_advice(rmw_identifier: str) -> str:
    """Return the remedy for large images that the middleware loses."""
    compress = "this node with image_transport:=compressed"
    if rmw_identifier.startswith("rmw_fastrtps"):
        variable, path = get_profile_setting()
        return f"large images are often lost in DDS: start the camera with {variable}={path} or {compress}"
    if rmw_identifier.startswith("rmw_cyclonedds"):
        sysctl = "sysctl -w net.core.rmem_max=8388608 net.core.rmem_default=8388608"
        return f"large images overflow CycloneDDS's receive buffer: run `{sysctl}`, or start {compress}"
    return f"large images may be lost in {rmw_identifier}: start {compress}"


def get_discovery_advice(rmw_identifier: str) -> str:
    """Return what to check when no camera is discovered."""
    if rmw_identifier.startswith("rmw_zenoh"):
        return "check the camera, ROS_DOMAIN_ID, and that the router runs: ros2 run rmw_zenoh_cpp rmw_zenohd"
    return f"check the camera, ROS_DOMAIN_ID, and that the camera also uses {rmw_identifier}"
