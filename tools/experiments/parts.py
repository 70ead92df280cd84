"""The command line that every experiment and benchmark shares."""

import argparse
from collections.abc import Callable, Mapping

from saliency_ros.runtime.threads import use_one_thread

Parts = Mapping[str, Callable[..., None]]


def named(*functions: Callable[..., None]) -> dict[str, Callable[..., None]]:
    return {function.__name__: function for function in functions}


def run_parts(parser: argparse.ArgumentParser, parts: Parts) -> None:
    """Run each part, or those after --only. A part is given the values of the parser's own arguments, in order."""
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, metavar="PART", help=", ".join(parts))
    options = vars(parser.parse_args())
    use_one_thread()
    for name in options.pop("only"):
        parts[name](*options.values())
