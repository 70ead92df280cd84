import logging

import pytest
from hypothesis import HealthCheck, settings

from saliency_ros.ros.isolation import isolate
from saliency_ros.runtime.threads import use_one_thread

use_one_thread()
isolate()
logging.setLoggerClass(logging.Logger)  # ROS's pytest plugins import `launch`, whose loggers never reach caplog
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def compiled():
    """Fills numba's cache, so that no node has to."""
    import saliency_ros.attention  # noqa: F401


@pytest.fixture
def probe(compiled):
    from tools.rig.probe import probing

    with probing() as probe:
        yield probe
        assert "Traceback" not in probe.log
