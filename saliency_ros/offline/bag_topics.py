"""Which of a bag's topics are cameras, and which steered a node."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Mapping

from saliency_ros.runtime import ports
from saliency_ros.settings.parameter_file import NODE_NAME

_PICTURES = (ports.IMAGE, "sensor_msgs/msg/CompressedImage")
_OWN_MAP = re.compile(r"(.*)/(?:saliency|interest|visited|conspicuity/\w+)")
_UNDER_OWN_NAME = re.compile(rf"(.*/{NODE_NAME})/(?:fovea/image|overlay(?:/compressed)?)")


class Topics:
    """`types` gives the message type of each topic. `node` is the user's choice of node, if any."""

    def __init__(self, types: Mapping[str, str], node: str | None) -> None:
        self._types = types
        self._node = "/" + node.strip("/") if node else None
        # The recorded node may have had any channels.
        self._ports = ports.inputs({topic.rpartition("/")[2] for topic in types}) | ports.recorded_calls()
        self._inputs = {
            topic: (topic.removesuffix(f"/{name}") or "/", name)
            for name, port in sorted(self._ports.items(), key=lambda item: len(item[0]))
            for topic, kind in types.items()
            if topic.endswith(f"/{name}") and kind == port.type
        }
        self._nodes = self._find_nodes()

    def camera(self, choice: str | None, is_depth: Callable[[str], bool]) -> str:
        """The chosen topic, or else the only colour or grey camera. Raises ValueError, with what there is."""
        images = sorted(topic for topic, kind in self._types.items() if kind in _PICTURES)
        if choice:
            for name in images:
                if name.strip("/") == choice.strip("/"):
                    return name
            raise ValueError(f"the bag has no images on {choice}; its image topics are: {', '.join(images) or 'none'}")
        cameras = [name for name in images if not any(name.startswith(f"{node}/") for node in self._nodes if node)]
        cameras = [name for name in cameras if name not in self._inputs] or cameras
        if not cameras:
            raise ValueError("the bag has no camera topic (sensor_msgs Image or CompressedImage)")
        if len(cameras) > 1:
            cameras = [name for name in cameras if not is_depth(name)]
        if not cameras:
            raise ValueError(f"the bag has only depth images, and attention needs colour or grey: {', '.join(images)}")
        if len(cameras) > 1:
            raise ValueError("the bag has several camera topics; choose one with --topic:\n  " + "\n  ".join(cameras))
        return cameras[0]

    def steering(self, camera: str) -> dict[str, ports.Port]:
        """Map each topic that steered the node, and the camera's CameraInfo, to its port."""
        inputs = {topic: owner for topic, owner in self._inputs.items() if topic != camera}
        steered = {self._node} if self._node else {node for node, _ in inputs.values()} & self._nodes
        if len(steered) > 1:
            raise ValueError(f"the bag steers several nodes; choose one with --node: {', '.join(sorted(steered))}")
        if not steered:
            for topic, (node, _) in inputs.items():
                logging.getLogger(__name__).warning(f"{topic} is not replayed; if it should be, add --node {node}")
        found = {topic: self._ports[name] for topic, (node, name) in inputs.items() if node in steered}
        info = ports.camera_info_topic(camera.removesuffix("/compressed"))
        return found | ({info: ports.CAMERA_INFO} if self._types.get(info) == ports.CAMERA_INFO.type else {})

    def _find_nodes(self) -> set[str]:
        """The names under which this package's nodes ran."""
        nodes = {self._node} if self._node else set()
        for topic, kind in self._types.items():
            if kind in _PICTURES and (match := _OWN_MAP.fullmatch(topic) or _UNDER_OWN_NAME.fullmatch(topic)):
                nodes.add(match[1])
        for node, name in self._inputs.values():
            # A service or an image that is called by one plain word, such as a mask, may as well be other software's.
            kind = self._ports[name].type
            if node.endswith(f"/{NODE_NAME}") or not (kind == ports.CALL or (kind == ports.IMAGE and name.isalpha())):
                nodes.add(node)
        return nodes
