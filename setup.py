from glob import glob

from setuptools import find_packages, setup

NAME = "saliency_ros"


def ros(rclpy: str, messages: str) -> list[str]:
    """ROS from PyPI."""
    packages = ("sensor-msgs", "geometry-msgs", "std-srvs", "diagnostic-msgs")
    return [
        f"ros-rclpy[fastrtps]=={rclpy}",
        *(f"ros-{package}=={messages}" for package in packages),
        "cv-bridge",
        # The caps are for users' nodes, which read colour and publish with this ROS 1 cv_bridge.
        "opencv-python-headless<5",
        "numpy<2.3; python_version<'3.14'",  # there is none so old for 3.14
    ]


EVALUATE = ["pandas", "scipy", "matplotlib>=3.6"]

setup(
    name=NAME,
    version="0.3.0",
    description="Visual attention for robots: saliency, focus and regions from a camera",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[f"{NAME}*"]),
    package_data={f"{NAME}.network": ["weights/*.onnx"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", glob("launch/*.launch.py")),
        (f"share/{NAME}/config", glob("config/*")),
        # `ros2 run` looks here, while PATH finds the console scripts.
        (f"lib/{NAME}", ["scripts/saliency_node", "scripts/saliency"]),
    ],
    entry_points={"console_scripts": [f"saliency = {NAME}.cli:main", f"saliency_node = {NAME}.ros.main:main"]},
    install_requires=[
        "numpy>=1.21",
        "opencv-python-headless>=4.5.4",
        "numba>=0.55",
        "onnxruntime",
        "protobuf",
        "PyYAML",
        # The rest serve `saliency run`, and not the node.
        "av>=14.1",
        "mcap>=1.2.1",
        "rosbags>=0.11",
        "zstandard",
        "tqdm",
    ],
    extras_require={
        "jazzy": ros("7.1.6", "5.3.6"),
        "kilted": ros("9.1.2", "5.5.1"),
        "demo": ["scikit-image"],
        "evaluate": EVALUATE,
        "train": [*EVALUATE, "torch", "torchvision", "timm", "transformers", "onnx"],
        "test": ["pytest", "hypothesis", "psutil", "onnx"],
        "dev": ["ruff", "mypy", "import-linter", "types-PyYAML"],
    },
)
