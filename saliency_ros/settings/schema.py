"""What a setting is: a dataclass field with limits and a description, known by a dotted name."""

from __future__ import annotations

import difflib
import numbers
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any


@dataclass(frozen=True)
class Spec:
    default: Any
    description: str
    limits: tuple[float, float] | None = None
    unit: str = ""
    choices: tuple[str, ...] = ()
    live: bool = True
    when: str = ""  # the condition under which it has any effect

    @property
    def allowed(self) -> str:
        """The accepted values, in words."""
        if self.limits:
            return f"{self.limits[0]:.10g} to {self.limits[1]:.10g} {self.unit}".strip()
        if isinstance(self.default, tuple):
            return f"a list of {', '.join(self.choices)}"
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        return "true or false" if isinstance(self.default, bool) else "a path, or empty"

    def check(self, name: str, value: Any) -> Any:
        """Return `value` in the setting's own type, or raise ValueError."""
        kind, wanted = type(self.default), self.allowed
        if self.limits:
            wanted = f"a {'whole ' * (kind is int)}number from {wanted}"
            number = isinstance(value, numbers.Real) and not isinstance(value, bool)
            if number and self.limits[0] <= value <= self.limits[1] and (kind is float or value == int(value)):
                return kind(value)
        elif kind is tuple:
            if isinstance(value, list | tuple) and value and all(item in self.choices for item in value):
                return tuple(dict.fromkeys(value))
        elif self.choices:
            if isinstance(value, str) and value in self.choices:
                return value
        elif isinstance(value, kind) or (kind is str and isinstance(value, os.PathLike)):
            return kind(value)
        raise ValueError(f"{name} is {value!r}, but must be {wanted}")


def setting(default: Any, description: str, limits: tuple[float, float] | None = None, **more: Any) -> Any:
    return field(default=default, metadata={"spec": Spec(default, description, limits, **more)})


def walk(group: Any, prefix: str = "") -> Iterator[tuple[str, Spec, Any]]:
    """Yield the dotted name, the spec and the value of each setting in a dataclass and in its groups."""
    for member in fields(group):
        value = getattr(group, member.name)
        if is_dataclass(value):
            yield from walk(value, f"{prefix}{member.name}.")
        else:
            yield prefix + member.name, member.metadata["spec"], value


def unknown_name(name: str, known: Iterable[str]) -> ValueError:
    def likeness(other: str) -> float:
        forms = (other, other.rpartition(".")[2])
        return max(difflib.SequenceMatcher(None, str(name).lower(), form).ratio() for form in forms)

    return ValueError(f"there is no parameter {name!r}; the nearest is {max(known, key=likeness)!r}")
