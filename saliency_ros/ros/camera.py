"""The subscription to the camera, and what may be wrong at its other end."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.subscription import Subscription
from rclpy.utilities import get_rmw_implementation_identifier
from sensor_msgs.msg import CompressedImage, Image

from saliency_ros.ros.middleware import get_discovery_advice, get_frame_loss_advice
from saliency_ros.ros.source_monitor import FrameOrigin, SourceMonitor
from saliency_ros.ros.taking import Policy, offered, subscribe, take
from saliency_ros.runtime.session import seconds

_COMPRESSED = "/compressed"


class Camera:
    """The newest frame wins. Reliable when every publisher is, since that loses fewer; latched when every one is."""

    def __init__(self, node: Node, transport: str, reliability: str, callback: Callable[[Any], None]) -> None:
        self._node, self._reliability, self._callback = node, reliability, callback
        self._base = node.resolve_topic_name("image")
        self._kind = Image if transport == "raw" else CompressedImage
        self._name: str = "image" if transport == "raw" else self._base + _COMPRESSED
        self.topic = node.resolve_topic_name(self._name)
        self._subscription: Subscription | None = None
        self._policy = Policy(reliability != "best_effort", False)
        self.sources = SourceMonitor(partial(node.count_publishers, self.topic))
        self.refresh()

    @property
    def frame_loss_advice(self) -> str:
        return get_frame_loss_advice(get_rmw_implementation_identifier())

    def refresh(self) -> None:
        """Follow the publishers that came and went."""
        policy = self._policy
        if policies := offered(self._node, self.topic):
            reliable = all(each.reliable for each in policies) if self._reliability == "auto" else policy.reliable
            policy = Policy(reliable, all(each.latched for each in policies))
        if self._subscription is None or policy != self._policy:
            self.close()
            self._policy = policy
            self._subscription = subscribe(self._node, self._kind, self._name, policy, 1, self._read)

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def why_mixed(self) -> str:
        """The cause, if the frames come from more than one camera; or else nothing."""
        if not self.sources.is_mixed:
            return ""
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        names = sorted(f"{each.node_namespace.rstrip('/')}/{each.node_name}" for each in publishers)
        if len(names) > 1:
            return f"it has {len(names)} publishers ({', '.join(names)}); give each camera a topic of its own"
        return "their stamps or frame ids keep alternating; give each camera a topic of its own"

    def why_silent(self) -> str:
        """The likely cause. Advice is in the form of the launch file's arguments."""
        wanted = f"sensor_msgs/msg/{self._kind.__name__}"
        types = {each.topic_type for each in self._node.get_publishers_info_by_topic(self.topic)}
        if wanted in types:
            if self._policy.reliable and not all(each.reliable for each in offered(self._node, self.topic)):
                return "the camera is best effort, but image_reliability is reliable; use image_reliability:=auto"
            return f"it has a publisher, which may be paused; {self.frame_loss_advice}"
        cause = f"it carries {min(types)}, not {wanted}" if types else "nothing publishes it"
        cameras = self._cameras()
        for topic in (self._base, self._base + _COMPRESSED):
            if topic in cameras and topic != self.topic and not types:
                return f"only {topic} is published; use {cameras[topic]}"
        choices = [cameras[self._base]] if self._base in cameras else list(cameras.values())[:5]
        advice = f"use {' or '.join(choices)}" if choices else get_discovery_advice(get_rmw_implementation_identifier())
        return f"{cause}; {advice}"

    def _cameras(self) -> dict[str, str]:
        """The image topics that are no saliency node's, each with the arguments that choose it."""
        topics, cameras = dict(self._node.get_topic_names_and_types()), {}
        others = (topic.partition("conspicuity/")[0] for topic in topics if "/conspicuity/" in topic)
        ours = (self._node.resolve_topic_name("~") + "/", *others)
        for topic, types in sorted(topics.items()):
            if topic.startswith(ours) or not self._node.count_publishers(topic):
                continue
            if "sensor_msgs/msg/CompressedImage" in types and topic.endswith(_COMPRESSED):
                cameras[topic] = f"image:={topic.removesuffix(_COMPRESSED)} image_transport:=compressed"
            elif "sensor_msgs/msg/Image" in types:
                cameras[topic] = f"image:={topic}" + (" image_transport:=raw" if self._kind is not Image else "")
        return cameras

    def _read(self) -> None:
        if self._subscription is not None and (taken := take(self._subscription)):
            header = taken.message.header
            self.sources.add_frame(FrameOrigin(header.frame_id, seconds(header.stamp), taken.number, taken.gid))
            self._callback(taken.message)
