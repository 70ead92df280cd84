"""Writes config/default.yaml and docs/parameters.md from the settings: make reference"""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path

from saliency_ros.settings import SPECS
from saliency_ros.settings.model import ModelSettings
from saliency_ros.settings.node import NodeSettings
from saliency_ros.settings.schema import Spec

_ROOT = Path(__file__).parents[1]
_MARK = "<!-- The rest is written by `make reference`. -->\n"
_MOST_NEEDED = """max_rate image_transport mask.file feedback.gain focus.min_dwell dynamics.center_bias regions.count
regions.min_score regions.padding regions.max_area novelty.fade ignore.timeout"""


def _value(spec: Spec) -> str:
    return json.dumps(spec.default).replace('"', "") if spec.default != "" else '""'


def _yaml() -> str:
    lines, last = ["# Every parameter at its default. Written by `make reference`.", "/**:", "  ros__parameters:"], ""
    for name, spec in SPECS.items():
        group, _, member = name.rpartition(".")
        if group and group != last:
            lines.append(f"    {group}:")
        indent, last = " " * (6 if group else 4), group
        lines.append(f"{indent}{member}: {_value(spec)}  # {spec.description.replace('`', '')}: {spec.allowed}")
    return "\n".join(lines) + "\n"


def _table(title: str, names: list[str]) -> str:
    rows = [
        f"| `{name}` | `{_value(spec)}` | {spec.allowed}{'' if spec.live else '; read-only'} | {spec.description} "
        f"| {spec.when or 'always'} |\n"
        for name in names
        for spec in [SPECS[name]]
    ]
    return (
        f"\n{title}\n\n| Parameter | Default | Accepts | Meaning | Applies when |\n|---|---|---|---|---|\n"
        + "".join(rows)
    )


def _tables(group: object, prefix: str = "") -> str:
    members = {prefix + each.name: getattr(group, each.name) for each in fields(group)}
    own = _table(f"### {group.__doc__}", [name for name, value in members.items() if not is_dataclass(value)])
    return own + "".join(_tables(value, f"{name}.") for name, value in members.items() if is_dataclass(value))


def files() -> dict[Path, str]:
    page = _ROOT / "docs/parameters.md"
    text = page.read_text(encoding="utf-8").partition(_MARK)[0] + _MARK
    text += _table("## The dozen that most users need", _MOST_NEEDED.split())
    text += f"\n## The node's own\n{_tables(NodeSettings())}\n## The model's\n{_tables(ModelSettings())}"
    return {_ROOT / "config/default.yaml": _yaml(), page: text}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8")
