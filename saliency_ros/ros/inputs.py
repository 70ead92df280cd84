"""An input that hears every kind of publisher, and each message once."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.subscription import Subscription

from saliency_ros.ros.taking import Policy, offered, subscribe, take

_ORDINARY = Policy(reliable=True, latched=False)
_REMEMBERED = 1000  # messages that are known again, when a second subscription brings them


class Input:
    """No one QoS suits latched, volatile and best-effort publishers, so each kind gets a subscription."""

    def __init__(self, node: Node, kind: Any, topic: str, callback: Callable[[Any], None], depth: int = 1) -> None:
        self._node, self._kind, self._name, self._callback, self._depth = node, kind, topic, callback, depth
        self._topic = node.resolve_topic_name(topic)
        self._subscriptions: dict[Policy, Subscription] = {}
        self._heard: deque[int] = deque(maxlen=_REMEMBERED)  # when each was sent

    def refresh(self) -> None:
        """Open the input, or follow the publishers that came and went."""
        wanted = offered(self._node, self._topic)
        # Beside best-effort publishers alone, a reliable subscription makes them warn. Commands are worth that.
        if not wanted or self._depth > 1 or any(policy.reliable for policy in wanted):
            wanted.add(_ORDINARY)
        for policy in wanted - self._subscriptions.keys():
            self._subscriptions[policy] = subscribe(self._node, self._kind, self._name, policy, self._depth, self._read)
        if unwanted := self._subscriptions.keys() - wanted:
            self._read()
            for policy in unwanted:
                self._node.destroy_subscription(self._subscriptions.pop(policy))

    def close(self) -> None:
        """Stop listening until the next `refresh`. What was heard is not applied again then."""
        while self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.popitem()[1])

    def _read(self) -> None:
        waiting = []
        for policy, subscription in self._subscriptions.items():
            for _ in range(self._depth):
                if not (taken := take(subscription)):
                    break
                waiting.append((taken, policy.latched))
        for (message, sent, *_), latched in sorted(waiting, key=lambda each: each[0].sent):
            # Only a latched message can be out of date. A live one counts even if its sender's clock is behind.
            if not sent or not (sent in self._heard or (latched and self._heard and sent < self._heard[-1])):
                self._heard.append(sent)
                self._callback(message)
