"""A start leaves no identifier, runs no code from the working directory, and changes nothing in the host program."""

import os
import site
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
STEP = "import numpy; from saliency_ros import Attention; Attention().step(numpy.zeros((48, 64), 'u1'), 0)"
TIMEOUT_S = 600  # a cold cache on a busy machine

pytestmark = pytest.mark.usefixtures("compiled")


def run_python(*arguments, environment=None, directory=ROOT):
    """Run Python without the telemetry setting that this process passes on, and without a CI system's opt-out."""
    inherited = {name: value for name, value in os.environ.items() if name not in ("ORT_DISABLE_TELEMETRY", "CI")}
    variables = inherited | {"PYTHONUSERBASE": site.getuserbase()} | (environment or {})
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=variables, cwd=directory, capture_output=True, text=True, timeout=TIMEOUT_S)


@pytest.mark.parametrize(
    "interface",
    [pytest.param("library", marks=pytest.mark.compatibility), "onnxruntime after the package", "run", "demo"],
)
def test_a_start_with_an_empty_home_directory_writes_no_identifier(tmp_path, interface):
    (home := tmp_path / "home").mkdir()
    arguments = {
        "library": ["-c", STEP],
        "onnxruntime after the package": ["-c", f"import saliency_ros, onnxruntime; {STEP}"],
        "run": [ROOT / "scripts/saliency", "run", ROOT / "docs/demo.jpg", "--out", tmp_path / "out"],
        "demo": [ROOT / "scripts/saliency", "demo", "--seconds", "0.2", "--out", tmp_path / "out"],
    }[interface]
    environment = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "TMPDIR"), str(home)) | {"ROS_LOG_DIR": str(tmp_path)}
    process = run_python(*arguments, environment=environment)
    assert process.returncode == 0, process.stderr
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("interface", ["cold cache", "demo"])
def test_no_code_is_run_from_the_working_directory(tmp_path, interface):
    (working_directory := tmp_path / "downloads").mkdir()
    marker = tmp_path / "executed"
    for name in ("random", "signal", "typing", "linecache", "numpy", "rclpy", "sitecustomize", "saliency_ros"):
        (working_directory / f"{name}.py").write_text(f"open({str(marker)!r}, 'a').write('{name} ')")
    (script := tmp_path / "program.py").write_text("import saliency_ros.imaging.pooling")
    arguments, environment = {
        "cold cache": ([script], {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}),
        "demo": ([ROOT / "scripts/saliency", "demo", "--seconds", "0.2", "--out", tmp_path / "out"], {}),
    }[interface]
    process = run_python(*arguments, environment=environment, directory=working_directory)
    assert not marker.exists(), marker.read_text()
    assert process.returncode == 0, process.stderr


def test_an_import_with_a_cold_cache_starts_no_subprocess(tmp_path):
    program = """
import sys
events = ("subprocess.Popen", "os.fork", "os.posix_spawn", "os.system")
sys.addaudithook(lambda event, arguments: event in events and print(event, arguments[:2]))
import saliency_ros.imaging.pooling
"""
    process = run_python("-c", program, environment={"NUMBA_CACHE_DIR": str(tmp_path)})
    assert (process.returncode, process.stdout) == (0, "") and any(tmp_path.rglob("*.nbi"))


@pytest.mark.compatibility
@pytest.mark.parametrize("order", ["{allocator}; {step}", "{step}; {allocator}"], ids=["host first", "library first"])
def test_a_host_program_can_register_the_shared_allocator(order):
    allocator = (
        "ort.create_and_register_allocator("
        "ort.OrtMemoryInfo('Cpu', ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT),"
        "ort.OrtArenaCfg(0, -1, -1, -1))"
    )
    process = run_python(
        "-c", "import saliency_ros, onnxruntime as ort; " + order.format(allocator=allocator, step=STEP)
    )
    assert process.returncode == 0, process.stderr


def test_the_library_changes_nothing_process_wide_but_the_telemetry_setting():
    program = f"""
import logging, os, random, signal, sys, threading
import cv2, numba, numpy

def get_state():
    return (
        dict(os.environ), cv2.getNumThreads(), numpy.geterr(), numpy.random.get_state()[1].tolist(), random.getstate(),
        [signal.getsignal(number) for number in signal.valid_signals()], list(logging.root.handlers), list(sys.path),
        threading.active_count(), [name for name, module in sys.modules.items() if module is None],
    )

expected = get_state()
expected[0]["ORT_DISABLE_TELEMETRY"] = "1"
{STEP}
assert get_state() == expected
"""
    process = run_python("-c", program)
    assert process.returncode == 0, process.stderr


@pytest.mark.parametrize("interface", ["library", "node", "run"])
def test_a_disabled_jit_is_named(tmp_path, interface):
    arguments = {
        "library": ["-c", STEP],
        "node": [ROOT / "scripts/saliency_node"],
        "run": [ROOT / "scripts/saliency", "run", ROOT / "docs/demo.jpg", "--out", tmp_path],
    }[interface]
    process = run_python(*arguments, environment={"NUMBA_DISABLE_JIT": "1"})
    assert process.returncode == 1 and "NUMBA_DISABLE_JIT is set" in process.stderr.splitlines()[-1]
    assert interface == "library" or "Traceback" not in process.stderr


def test_an_attribute_error_in_a_dependency_is_not_reported_as_a_missing_name():
    process = run_python("-c", "import numba; del numba.njit; from saliency_ros import Attention")
    assert "has no attribute 'njit'" in process.stderr.splitlines()[-1]


@pytest.mark.parametrize("rmw_identifier", ["rmw_cyclonedds_cpp", "rmw_zenoh_cpp"])
def test_the_demo_runs_in_a_robots_shell(tmp_path, rmw_identifier):
    environment = {
        "RMW_IMPLEMENTATION": rmw_identifier,
        "ROS_SECURITY_ENABLE": "true",
        "ROS_SECURITY_STRATEGY": "Enforce",
        "ROS_DISCOVERY_SERVER": "127.0.0.1:11811",
    }
    arguments = [ROOT / "scripts/saliency", "demo", "--seconds", "0.2", "--out", tmp_path]
    process = run_python(*arguments, environment=environment)
    assert process.returncode == 0 and "6 frames sent" in process.stdout, process.stderr
