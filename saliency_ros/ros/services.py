"""The node's own services, whose calls a bag can record."""

from __future__ import annotations

from functools import partial

from rclpy.node import Node
from rclpy.qos import qos_profile_services_default
from std_srvs.srv import Trigger

from saliency_ros.runtime import ports
from saliency_ros.runtime.session import Session


def offer_services(node: Node, session: Session) -> None:
    """Create each service of `ports.SERVICES` under `~/`."""
    for name, each in ports.SERVICES.items():
        service = node.create_service(Trigger, f"~/{name}", partial(_answer, each, session))
        if hasattr(service, "configure_introspection"):  # Humble cannot record calls
            from rclpy.service_introspection import ServiceIntrospectionState

            service.configure_introspection(
                node.get_clock(), qos_profile_services_default, ServiceIntrospectionState.CONTENTS
            )


def _answer(
    service: ports.Service, session: Session, _: Trigger.Request, response: Trigger.Response
) -> Trigger.Response:
    service.act(session)
    response.success, response.message = True, service.reply
    return response
