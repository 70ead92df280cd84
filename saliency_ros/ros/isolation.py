"""Keeps the demo, tests and benchmarks from talking to a robot nearby."""

import os

from saliency_ros.ros import middleware

_FIRST_DOMAIN, _DOMAINS = 40, 60  # clear of the default domain, and of Linux's ephemeral ports
# Prefixes of the variables with which a robot's shell names peers, servers, transports or keys.
_ROBOT_VARIABLES = (
    "CYCLONEDDS_",
    "FASTDDS_",
    "FASTRTPS_",
    "RMW_",
    "ROS2_EASY_MODE",
    "ROS_DISCOVERY_SERVER",
    "ROS_SECURITY_",
    "ROS_STATIC_PEERS",
    "ROS_SUPER_CLIENT",
)


def isolate() -> None:
    """Keep this process and its children on loopback, in a domain of their own.

    Call it before rclpy is imported, which exits if RMW_IMPLEMENTATION names a middleware that is not installed.
    """
    for name in [name for name in os.environ if name.startswith(_ROBOT_VARIABLES)]:
        del os.environ[name]
    os.environ["RMW_IMPLEMENTATION"] = middleware.select_local_middleware()
    os.environ["ROS_DOMAIN_ID"] = str(_FIRST_DOMAIN + os.getpid() % _DOMAINS)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    variable, path = middleware.get_profile_setting()
    os.environ[variable] = path
