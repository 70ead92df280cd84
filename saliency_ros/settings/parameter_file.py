"""Reads a ROS 2 parameter file, or a `-p` argument, without ROS but as ROS does."""

from __future__ import annotations

import logging
import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

import yaml

from saliency_ros.settings.migration import RETIRED_NAMES

NODE_NAME = "saliency"
_SECTION = "ros__parameters"
_BOOLEANS = {
    form: value
    for value, words in ((True, "y yes true on"), (False, "n no false off"))
    for word in words.split()
    for form in (word, word.title(), word.upper())
}
_DECIMAL = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity|nan)", re.IGNORECASE | re.ASCII)
_WHOLE = {16: r"[-+]?0[xX][0-9a-fA-F]+", 8: r"[-+]?0[0-7]*", 10: r"[-+]?[1-9][0-9]*"}  # by base, as in C
_LOG = logging.getLogger(__name__)

_Sections = dict[str, dict[str, Any]]  # by the node's full name, which may hold wildcards


def belongs_to_ros(name: str) -> bool:
    """Every node has these, and `ros2 param dump` writes them."""
    return name in ("use_sim_time", "start_type_description_service") or name.startswith("qos_overrides.")


def read_parameters(path: Path, node: str | None = None) -> dict[str, Any]:
    """Return the values that the file gives this node, by dotted name.

    `node` is its full name. Without it the name is told from the file, or ValueError says that it cannot be.
    """
    sections = _read_sections(path)
    known = {name for section in sections.values() for name in section if _is_ours(name)}
    node = "/" + node.strip("/") if node else None
    if node and not any(_matches(pattern, node) for pattern in sections):
        _LOG.warning(f"{path} has no section for {node}, so a node of that name would not read it")
        node = None
    node = node or _own_name(sections, known)
    applied = {pattern: section for pattern, section in sections.items() if _matches(pattern, node)}
    values: dict[str, Any] = {}
    for pattern, section in applied.items():
        for name, value in section.items():
            # Where this node has a section of its own, the wildcards are there for the whole robot.
            if name not in known and pattern != node and node in applied:
                _LOG.warning(f"{path}: {name} under {pattern} is ignored, as a parameter of some other node")
            else:
                values[name] = value
    return values


def read_assignment(text: str) -> dict[str, Any]:
    """Read `name:=value`, and return it by name; or nothing, if the parameter is one of ROS's own."""
    name, separator, value = text.partition(":=")
    if not (name and separator):
        raise ValueError(f"{text!r} is not of the form name:=value")
    try:
        return {} if belongs_to_ros(name) else {name: _value(yaml.compose(value, _Loader), name)}
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"the value of {name} is not valid YAML: {error}") from error


class _Loader(yaml.BaseLoader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        return "?"  # so that `!!str` can be told from no tag

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise ValueError(f"line {self.peek_event().start_mark.line + 1} has an alias, which ROS refuses")
        return super().compose_node(parent, index)


def _value(node: yaml.Node | None, name: str) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, name) for item in node.value]
    if isinstance(node, yaml.ScalarNode) and (node.style in ("'", '"') or node.tag.endswith(":str")):
        return node.value
    if not isinstance(node, yaml.ScalarNode) or not node.value:
        raise ValueError(f"{name} needs a value or a list of values; empty text is ''")
    text = node.value
    for base, form in _WHOLE.items():
        if re.fullmatch(form, text):
            return int(text, base)
    number = re.sub(r"\.(?=(inf|nan)$)", "", text, flags=re.IGNORECASE)
    return float(number) if _DECIMAL.fullmatch(number) else _BOOLEANS.get(text, text)


def _read_sections(path: Path) -> _Sections:
    """A later document overrides an earlier one, but within one a second value is taken for a mistake."""
    sections: _Sections = {}
    try:
        for document in yaml.compose_all(path.read_bytes(), _Loader):
            given: dict[tuple[str, str], Any] = {}
            for keys, leaf in _leaves(document, ()):
                line = f"line {leaf.start_mark.line + 1}"
                if _SECTION not in keys[1:]:
                    raise ValueError(f"{line} is not under '/**:' and '{_SECTION}:'")
                at = keys.index(_SECTION, 1)
                pattern, name = "".join("/" + key.strip("/") for key in keys[:at]), ".".join(keys[at + 1 :])
                section = sections.setdefault(pattern, {})
                if name and not belongs_to_ros(name):
                    section[name] = value = _value(leaf, f"{line}: {name}")
                    if (earlier := given.setdefault((pattern, name), value)) is not value and earlier != value:
                        raise ValueError(f"{line} sets {name} to {value!r}, but an earlier line set it to {earlier!r}")
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"it is not valid YAML in UTF-8: {error}") from error
    if not sections:
        raise ValueError("it sets no parameters")
    return sections


def _leaves(node: yaml.Node, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], yaml.Node]]:
    if isinstance(node, yaml.MappingNode):
        for key, child in node.value:
            yield from _leaves(child, (*keys, str(key.value)))
    elif keys or node.value:  # and not an empty document
        yield keys, node


def _is_ours(name: str) -> bool:
    """Whether this node has the parameter, or once had."""
    from saliency_ros.settings import SPECS  # which imports this module

    return name in SPECS or name in RETIRED_NAMES


def _matches(pattern: str, node: str) -> bool:
    """`*` stands for one part of a name, and `**` for any number."""
    wildcards = {"*": r"/\w+", "**": r"(/\w+)*"}
    parts = (wildcards.get(part, re.escape(f"/{part}")) for part in pattern.split("/")[1:])
    return re.fullmatch("".join(parts), node) is not None


def _own_name(sections: _Sections, known: Container[str]) -> str:
    """The full name of the node that the file was written for."""
    named = [pattern for pattern in sections if not pattern.endswith("*")]
    ours = [pattern for pattern in named if pattern.endswith(f"/{NODE_NAME}")]
    ours = [pattern for pattern in ours if "*" not in pattern] or ours
    # The node may have been renamed, or be known by its namespace alone.
    likely = [pattern for pattern, section in sections.items() if any(name in known for name in section)]
    renamed = [pattern for pattern in likely if pattern in named and all(name in known for name in sections[pattern])]
    if not ours and len(sections) > 1:
        for pattern in (each for each in likely if each in named):
            verdict = "is taken for this node's" if pattern in renamed else "is skipped, as some other node's"
            _LOG.warning(f"the section {pattern} {verdict}; `saliency run --node` gives the node's name")
    patterns = ours or renamed or [each for each in likely if each not in named] or likely or list(sections)
    if not (ours or likely) and any(_matches(pattern, f"/{NODE_NAME}") for pattern in sections):
        patterns = [f"/{NODE_NAME}"]
    names = {_example(pattern) for pattern in patterns}
    names = {name for name in names if all(_matches(each, name) for each in ours)} or names
    if len(names) > 1:
        raise ValueError(
            f"it has sections for several nodes ({', '.join(patterns)}); keep the one to use, "
            "or give the node's full name with `saliency run --node`"
        )
    return names.pop()


def _example(pattern: str) -> str:
    """The plainest name that a pattern stands for."""
    return re.sub(r"\*+$", NODE_NAME, pattern).replace("/**", "").replace("*", "any")
