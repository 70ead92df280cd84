"""Subscriptions that the node reads itself, since Humble's executor does not tell when a message was sent."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription, SubscriptionEventCallbacks


class Taken(NamedTuple):
    message: Any
    sent: int  # nanoseconds on the publisher's wall clock, or 0 if the middleware does not say
    number: int | None  # counts one publisher's messages, from Jazzy on, if the middleware does
    gid: Any  # identifies the publisher from Kilted on, or None


class Policy(NamedTuple):
    reliable: bool
    latched: bool


class _SelfService(CallbackGroup):
    """Where the executor would take a message, it calls `on_ready`."""

    def __init__(self, on_ready: Callable[[], None]) -> None:
        super().__init__()
        self._on_ready = on_ready

    def can_execute(self, entity: Any) -> bool:
        return True

    def beginning_execution(self, entity: Any) -> bool:
        self._on_ready()
        return False

    def ending_execution(self, entity: Any) -> None:
        pass


def offered(node: Node, topic: str) -> set[Policy]:
    """What the publishers of a resolved topic offer."""
    if not node.count_publishers(topic):  # far cheaper than the full query
        return set()
    policies = set()
    for publisher in node.get_publishers_info_by_topic(topic):
        reliable = publisher.qos_profile.reliability == ReliabilityPolicy.RELIABLE
        policies.add(
            Policy(reliable, reliable and publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL)
        )
    return policies


def subscribe(
    node: Node, kind: Any, topic: str, policy: Policy, depth: int, on_ready: Callable[[], None]
) -> Subscription:
    """`on_ready` is called while a message waits, and must `take` it."""
    qos = QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if policy.reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if policy.latched else DurabilityPolicy.VOLATILE,
    )
    quiet = SubscriptionEventCallbacks(use_default_callbacks=False)  # the default QoS warnings would slow every spin
    group = _SelfService(on_ready)
    return node.create_subscription(kind, topic, lambda _: None, qos, callback_group=group, event_callbacks=quiet)


def take(subscription: Subscription) -> Taken | None:
    """The oldest message that waits, if any."""
    with subscription.handle:
        found = subscription.handle.take_message(subscription.msg_type, False)
    if found is None:
        return None
    message, info = found
    return Taken(message, info["source_timestamp"], info.get("publication_sequence_number"), info.get("publisher_gid"))
