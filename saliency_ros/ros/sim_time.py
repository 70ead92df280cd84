"""Simulated time, in samples.

Only diagnostics use ROS time, once a second, while merely receiving `/clock` at 1 kHz costs a fifth of a core.
"""

from __future__ import annotations

from rclpy.node import Node
from rclpy.subscription import Subscription
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from saliency_ros.ros.taking import Policy, subscribe, take


class SampledClock:
    """Takes over from rclpy's subscription to `/clock`, and listens only when asked to. Wall time is left alone."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._subscription: Subscription | None = None
        self._heard = self._stay = False

    @property
    def is_current(self) -> bool:
        """Whether the node's clock shows the time now, and not that of the last sample."""
        return self._heard or not self._node.get_clock().ros_time_is_active

    def sample(self, stay: bool) -> None:
        """Set the node's clock from the next message, and with `stay` from each until `release`."""
        self._stay = stay
        if self._subscription is None and self._node.get_clock().ros_time_is_active:
            for each in [each for each in self._node.subscriptions if each.msg_type is Clock]:
                self._node.destroy_subscription(each)
            self._subscription = subscribe(self._node, Clock, "/clock", Policy(False, False), 1, self._read)

    def release(self) -> None:
        """Stop listening, as soon as there is a sample."""
        self._stay = False
        if self._subscription is not None and self._heard:
            self._node.destroy_subscription(self._subscription)
            self._subscription, self._heard = None, False

    def _read(self) -> None:
        if self._subscription is not None and (taken := take(self._subscription)):
            self._node.get_clock().set_ros_time_override(Time.from_msg(taken.message.clock))
            self._heard = True
            if not self._stay:
                self.release()
