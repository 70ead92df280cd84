"""The lifecycle node: a thin adapter between topics and one `Session`."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from sensor_msgs.msg import CameraInfo

from saliency_ros.ros.camera import Camera
from saliency_ros.ros.diagnostics import Diagnostics
from saliency_ros.ros.inputs import Input
from saliency_ros.ros.messages import installed_type
from saliency_ros.ros.outputs import Outputs
from saliency_ros.ros.parameters import Parameters, starting_settings
from saliency_ros.ros.services import offer_services
from saliency_ros.runtime import ports
from saliency_ros.runtime.session import Session, seconds
from saliency_ros.settings import Settings
from saliency_ros.settings.parameter_file import NODE_NAME

_TICK = 0.25  # seconds between looks at the publishers; also the longest wait for a signal to be seen
_THROTTLE = 5.0  # seconds between warnings about one topic


class SaliencyNode(LifecycleNode):
    def __init__(self) -> None:
        # Undeclared names reach our own check, which can then suggest the right one.
        super().__init__(NODE_NAME, allow_undeclared_parameters=True)
        self._session = Session(starting_settings(self))
        self._outputs: Outputs | None = None
        self._camera: Camera | None = None  # only while active
        self._inputs: list[Input] = []
        self._quiet_until: dict[str, float] = {}
        self._diagnostics = Diagnostics(self)
        self._declared = Parameters(self, self._settings, self._apply)
        offer_services(self, self._session)
        self.create_timer(_TICK, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = partial(self._change_state_safely, service.callback)
        if self._settings.autostart:
            self.trigger_configure()
            self.trigger_activate()

    @property
    def _settings(self) -> Settings:
        return self._session.attention.settings

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._outputs = Outputs(self, self._settings.channel_names)
        info_topic = ports.camera_info_topic(self.resolve_topic_name("image"))
        self._inputs = [Input(self, CameraInfo, info_topic, self._on_info)]
        for name, port in ports.inputs(self._settings.channel_names).items():
            topic = f"~/{name}"
            if kind := installed_type(self, topic, port.type):
                self._inputs.append(Input(self, kind, topic, partial(self._steer, topic, port), port.depth))
        return super().on_configure(state)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        for each in self._inputs:
            each.refresh()
        self._subscribe_to_camera()
        self._diagnostics.restart()
        return super().on_activate(state)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._close_inputs()
        return super().on_deactivate(state)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._close_inputs()
        if self._outputs:
            self._outputs.close()
        self._outputs = self._session.info = None
        self._session.reset()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_cleanup

    def _change_state_safely(self, change: Callable[..., Any], request: Any, response: Any) -> Any:
        try:
            return change(request, response)
        except RuntimeError as error:  # rclpy lets an invalid transition end the process
            self.get_logger().warning(f"Transition refused: {error}")
            response.success = False
            return response

    def _subscribe_to_camera(self) -> None:
        self._camera = Camera(self, self._settings.image_transport, self._settings.image_reliability, self._on_image)
        self.get_logger().info(f"Listening on {self._camera.topic}")

    def _close_inputs(self) -> None:
        for each in self._inputs:
            each.close()
        if self._camera:
            self._camera.close()
        self._camera = None

    def _apply(self, changes: dict[str, Any]) -> None:
        before = self._settings
        self._session.attention.update(changes)
        after = self._settings
        if self._camera and (before.image_transport, before.image_reliability) != (
            after.image_transport,
            after.image_reliability,
        ):
            self._camera.close()
            self._subscribe_to_camera()

    def _on_image(self, message: Any) -> None:
        stamp = seconds(message.header.stamp)
        self._diagnostics.received(stamp)
        start = time.perf_counter()
        try:
            result = self._session.frame(message, stamp)
        except ValueError as error:
            self._diagnostics.dropped(f"Frame dropped: {error}")
            self._warn("image", f"Frame dropped: {error}")
            return
        if result is None or self._outputs is None:
            self._diagnostics.skipped()
            return
        step_seconds = time.perf_counter() - start
        self._outputs.publish(result, message.header, self._session.info, self._settings)
        start = time.perf_counter()
        self._session.attention.work_ahead()
        self._diagnostics.processed(step_seconds + time.perf_counter() - start, stamp, result)
        if result.restarted and self._camera and self._camera.sources.add_stamp_jump():
            self.get_logger().info(f"Stamps jumped back to {stamp:.3f}, so memory was reset")

    def _on_info(self, message: CameraInfo) -> None:
        self._session.camera_info(message)
        self._diagnostics.info_received()

    def _steer(self, topic: str, port: ports.Port, message: Any) -> None:
        try:
            port.accept(self._session, message)
        except ValueError as error:
            self._diagnostics.refused(f"{topic} refused: {error}")
            self._warn(topic, f"{topic} refused: {error}")
        self._declared.show(self._settings)

    def _warn(self, topic: str, message: str) -> None:
        """rclpy throttles by line of code, so one bad topic would hide another."""
        if time.monotonic() >= self._quiet_until.get(topic, 0):
            self._quiet_until[topic] = time.monotonic() + _THROTTLE
            self.get_logger().warning(message)

    def _tick(self) -> None:
        self._declared.show(self._settings)
        if self._camera:
            self._camera.refresh()
            for each in self._inputs:
                each.refresh()
        self._diagnostics.report_if_due(self._camera, self._outputs.problem if self._outputs else "")
