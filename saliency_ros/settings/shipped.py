"""Finds the parameter files that come with the package."""

from __future__ import annotations

from pathlib import Path


def config_folder() -> Path:
    """`config/` of a checkout, or `share/saliency_ros/config` of the prefix that pip or colcon installed into."""
    package = Path(__file__).absolute().parents[1]
    for folder in (package.parent / "config", *(prefix / "share/saliency_ros/config" for prefix in package.parents)):
        if (folder / "default.yaml").is_file():
            return folder
    raise ValueError(f"the shipped parameter files are missing from the installation at {package}")


def parameter_file(name: str) -> Path:
    """Take a path, or the name of a shipped file, such as `head`."""
    if Path(name).is_file():
        return Path(name)
    shipped = {path.stem: path for path in sorted(config_folder().glob("*.yaml"))}
    if name.removesuffix(".yaml") not in shipped:
        raise ValueError(f"there is no parameter file {name}; the shipped ones are {', '.join(shipped)}")
    return shipped[name.removesuffix(".yaml")]
