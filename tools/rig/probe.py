"""A node in a process of its own, and a second node that talks to it over DDS."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import psutil
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger

from saliency_ros.ros.isolation import isolate
from saliency_ros.runtime.ports import COMMANDS
from tools.rig import messages

NODE = (sys.executable, "-m", "saliency_ros.ros.main")
PATIENCE = 60  # seconds; only a failure waits this long
COMPILE_CPU_LIMIT_S = 600
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_numbers = count()


class Process:
    def __init__(self, command, env=None):
        self._log = tempfile.NamedTemporaryFile("a")  # noqa: SIM115
        self.popen = subprocess.Popen(
            command, stdout=self._log, stderr=self._log, env=os.environ | (env or {}), cwd=Path(__file__).parents[2]
        )

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def stop(self, number=signal.SIGTERM):
        self.popen.send_signal(number)
        try:
            return self.popen.wait(15)
        finally:
            self.popen.kill()


class Probe:
    """All names are relative to a namespace of its own."""

    def __init__(self, on_loopback=True):
        if not rclpy.ok():
            if on_loopback:
                isolate()
            rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        self.namespace = f"/rig_{os.getpid()}_{next(_numbers)}"
        self.node = rclpy.create_node("probe", namespace=self.namespace)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.processes, self.stamp = [], 100.0
        self._publishers, self._heard, self._clients = {}, {}, {}

    def start(self, *arguments, parameters=None, command=NODE, env=None):
        overrides = [part for name, value in (parameters or {}).items() for part in ("-p", f"{name}:={value}")]
        return self.run([*command, "--ros-args", "-r", f"__ns:={self.namespace}", *arguments, *overrides], env)

    def start_steered(self, picture, parameters=None):
        """Return once the links for commands are up, and the node has forgotten the frames that this took."""
        for topic, kind in messages.command_types().items():
            self.publisher(f"saliency/{topic}", kind, COMMANDS)
        process = self.start(parameters=parameters)
        self.until(lambda: self.focus_on(picture))
        assert self.call("saliency/reset", Trigger).success
        return process

    def run(self, command, env=None):
        self.processes.append(Process([str(part) for part in command], env))
        return self.processes[-1]

    @property
    def log(self):
        return "\n".join(process.log for process in self.processes)

    def close(self):
        for process in self.processes:
            process.stop()
        self.executor.shutdown()
        self.node.destroy_node()

    def until(self, condition, retry=None):
        """Spin until `condition()` gives something. `retry` is called now and then, for what DDS may lose."""
        deadline, again = time.monotonic() + PATIENCE, 0.0
        while not (found := condition()):
            assert time.monotonic() < deadline, f"waited in vain; the log says:\n{self.log}"
            if retry and time.monotonic() > again:
                assert "Traceback" not in self.log, self.log
                retry()
                again = time.monotonic() + 0.2
            self.executor.spin_once(timeout_sec=0.02)
        return found

    def wait_for_compilation(self, process):
        """Wait until a node is active. The timeout restarts with each second of its CPU time, for a busy machine."""
        node = psutil.Process(process.popen.pid)
        for cpu_seconds in range(1, COMPILE_CPU_LIMIT_S):
            self.until(lambda limit=cpu_seconds: "Listening on" in process.log or node.cpu_times().user > limit)
        assert "Listening on" in process.log, process.log

    def spin(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.executor.spin_once(timeout_sec=left)

    def listen(self, topic, kind=Image, qos=10):
        """Return the list that the topic's messages go into."""
        if topic not in self._heard:
            self._heard[topic] = []
            self.node.create_subscription(kind, topic, self._heard[topic].append, qos)
        return self._heard[topic]

    def publisher(self, topic, kind=Image, qos=10):
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(kind, topic, qos)
        return self._publishers[topic]

    def unpublish(self, topic):
        self.node.destroy_publisher(self._publishers.pop(topic))

    def send(self, topic, message):
        publisher = self.publisher(topic, type(message))
        self.until(publisher.get_subscription_count)
        publisher.publish(message)

    def command(self, topic, message):
        """Send a message, and give the node a turn in which to apply it before the next frame."""
        self.send(topic, message)
        self.get("seed")

    def show(self, message, topic="image", answer="saliency/saliency"):
        """Send a frame, with the next stamp, and wait for its map."""
        heard = self.listen(answer)
        message = message if hasattr(message, "header") else messages.image(message)
        self.stamp += 1 / 30
        message.header = messages.header(self.stamp)
        self.send(topic, message)
        sent = time.monotonic()

        def resend():
            if time.monotonic() > sent + (5 if heard else 0.3):  # both ends of a link do not match at once
                self.send(topic, message)

        return self.until(lambda: heard and heard[-1].header == message.header and heard[-1], resend)

    def focus_on(self, picture, **topics):
        """Return x and y for this frame, or None."""
        foci = self.listen("saliency/focus", PointStamped)
        header = self.show(picture, **topics).header
        self.spin(0.02)
        return (foci[-1].point.x, foci[-1].point.y) if foci and foci[-1].header == header else None

    def _ask(self, service, kind, **request):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
            self.until(self._clients[service].service_is_ready)
            self.spin(0.2)  # for the reply's link
        return self._clients[service].call_async(kind.Request(**request))

    def _ask_to_set(self, changes):
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in changes.items()]
        return self._ask("saliency/set_parameters_atomically", SetParametersAtomically, parameters=parameters)

    def _answer(self, future):
        self.until(future.done)
        return future.result()

    def call(self, service, kind, **request):
        return self._answer(self._ask(service, kind, **request))

    def set(self, changes):
        return self._answer(self._ask_to_set(changes)).result

    @contextmanager
    def keeping_busy(self):
        """The node waits to read a mask from a pipe, and is refused it. SIGSTOP would break DDS's shared memory."""
        with tempfile.TemporaryDirectory() as folder:
            pipe = Path(folder, "mask.png")
            os.mkfifo(pipe)
            future = self._ask_to_set({"mask.file": str(pipe)})

            def opened():
                with suppress(OSError):  # until it has a reader
                    return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)

            with open(self.until(opened), "wb"):
                yield
            assert not self._answer(future).result.successful

    def get(self, name):
        return parameter_value_to_python(self.call("saliency/get_parameters", GetParameters, names=[name]).values[0])

    def change_state(self, name):
        """Ask for a lifecycle transition, such as ACTIVATE, and return whether it was made."""
        transition = Transition(id=getattr(Transition, f"TRANSITION_{name}"))
        return self.call("saliency/change_state", ChangeState, transition=transition).success

    def status(self, condition=lambda status: True, retry=None):
        """Wait for a fresh diagnostic of this namespace that meets `condition`."""
        reports = self.listen("/diagnostics", DiagnosticArray)
        reports.clear()

        def found():
            statuses = (report.status[0] for report in reports)
            return next((s for s in statuses if s.name.startswith(self.namespace[1:] + "/") and condition(s)), None)

        return self.until(found, retry)


def figures(status):
    return {each.key: each.value for each in status.values}


@contextmanager
def probing():
    probe = Probe()
    try:
        yield probe
    finally:
        probe.close()
