"""Starts the node. Any of its parameters may be given as an argument, and then wins over `params_file`."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

from saliency_ros.settings.launch_arguments import PARAMETER_NAMES, is_misspelt_parameter


def _typed(name: str, value: str) -> ParameterValue:
    """Launch stops at an empty list. As text it reaches the node, which reports it."""
    return ParameterValue(LaunchConfiguration(name), value_type=None if value.strip("[ ]") else str)


def _node(context: LaunchContext) -> list[Node]:
    arguments = context.launch_configurations
    given = {name: value for name, value in arguments.items() if value and name in PARAMETER_NAMES}
    # The node reports these by name. They get no rule, since ROS stops at a name that is not valid in one.
    misspelt = {name: True for name, value in arguments.items() if value and is_misspelt_parameter(name)}
    rules = [part for name, value in given.items() for part in ("-p", f"{name}:={value}")]
    return [
        Node(
            package="saliency_ros",
            executable="saliency_node",
            name="saliency",
            namespace=LaunchConfiguration("namespace"),
            remappings=[("image", LaunchConfiguration("image"))],
            # As an argument, a missing file is an error. In `parameters` it would be skipped with a warning.
            ros_arguments=["--params-file", LaunchConfiguration("params_file"), *rules],
            # The rules replace what the file says under `/**`, and these what it says under the node's own name.
            parameters=[{name: _typed(name, value) for name, value in given.items()} | misspelt],
            output="screen",
        )
    ]


def generate_launch_description() -> LaunchDescription:
    default_file = PathJoinSubstitution([FindPackageShare("saliency_ros"), "config", "default.yaml"])
    arguments = (
        ("namespace", "", "The node's namespace"),
        ("image", "image", "The camera's image topic"),
        ("params_file", default_file, "A parameter file. Any parameter given as an argument wins over it"),
        ("image_transport", "", "raw or compressed; by default as in params_file"),
        ("use_sim_time", "", "Take the time from /clock; by default as in params_file"),
    )
    declared = [DeclareLaunchArgument(name, default_value=value, description=text) for name, value, text in arguments]
    # The group keeps these defaults from launch files that are included after this one.
    return LaunchDescription([GroupAction([*declared, OpaqueFunction(function=_node)])])
