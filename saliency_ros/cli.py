"""The `saliency` command. Each subcommand imports what it needs, so that help comes at once."""

from __future__ import annotations

import argparse
import math
import sys
from pathlib import Path
from typing import Any

from saliency_ros.runtime.threads import use_one_thread
from saliency_ros.settings import Settings
from saliency_ros.settings.migration import migrate_and_log
from saliency_ros.settings.parameter_file import read_assignment, read_parameters
from saliency_ros.settings.shipped import parameter_file

_PARAMS = "a ROS parameter file, or the name of a shipped one: default, head, gating, le_meur, perreira"
_EXTRAS = {"demo": "demo,jazzy", "evaluate": "evaluate"}
_READERS = ("av", "mcap", "rosbags", "zstandard")  # which rosdep does not install


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:
        from importlib.metadata import version

        print(f"saliency {version('saliency_ros')}")
        parser.exit()


def _positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be more than 0, not {text}")
    return float(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="saliency", description="Tells a robot where to look.")
    commands = parser.add_subparsers(dest="command", required=True)

    demo = commands.add_parser("demo", help="run a camera and the node over DDS, on this machine alone")
    demo.add_argument("--source", help="a video file or a camera index; by default the camera is simulated")
    demo.add_argument("--head", action="store_true", help="the simulated camera turns to follow ~/gaze")
    demo.add_argument("--params", metavar="FILE", help=_PARAMS)
    demo.add_argument("--seconds", type=_positive, default=12.0, help="longest run (default 12)")
    demo.add_argument("--out", type=Path, default=Path("out/demo"), metavar="DIR", help="default out/demo")
    demo.set_defaults(run=_demo)

    run = commands.add_parser("run", help="process an image, a folder of images, a video or a bag")
    run.add_argument("input", type=Path, metavar="INPUT")
    run.add_argument("--out", type=Path, required=True, metavar="DIR", help="for foci.csv, regions.csv and pictures")
    run.add_argument("--params", metavar="FILE", default="default", help=_PARAMS)
    run.add_argument(
        "-p",
        dest="assignments",
        metavar="NAME:=VALUE",
        action="append",
        default=[],
        help="set a parameter, over the file's",
    )
    run.add_argument("--topic", help="the camera, in a bag with several")
    run.add_argument("--node", help="the node's full name, if the bag or the parameter file has several")
    run.add_argument("--rate", type=_positive, metavar="HZ", help="of images (default 30) or a video (default its own)")
    run.add_argument("--seconds", type=_positive, metavar="N", help="show a single image this long, for a scan path")
    run.add_argument("--maps", action="store_true", help="also save each map of each frame")
    run.add_argument("--overwrite", action="store_true", help="replace earlier results in DIR")
    run.set_defaults(run=_run)

    evaluate = commands.add_parser("evaluate", help="score parameter files against gaze, boxes or masks of movers")
    evaluate.add_argument("dataset", type=Path, metavar="DATASET", help="a folder laid out as in docs/evaluation.md")
    evaluate.add_argument("--params", metavar="FILE", nargs="+", action="extend", help=_PARAMS)
    evaluate.add_argument("--out", type=Path, metavar="DIR", help="for CSV tables and plots")
    evaluate.add_argument("--foci", action="store_true", help="score the heat map of foci, and their dynamics")
    evaluate.add_argument("--seeds", type=int, choices=range(1, 21), metavar="N", help="like --foci, from N runs")
    evaluate.add_argument("--only", metavar="NAME", nargs="+", default=[], help="images or clips to score")
    evaluate.add_argument(
        "--pixels-per-degree", type=_positive, metavar="N", help="of the stored files, for samples.csv"
    )
    evaluate.add_argument("--overwrite", action="store_true", help="replace earlier results in DIR")
    evaluate.set_defaults(run=_evaluate)

    for each in (parser, run):
        each.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    return parser


def _demo(args: argparse.Namespace) -> int:
    from saliency_ros.ros.isolation import isolate

    isolate()
    from saliency_ros.ros.demo import run_demo

    params = parameter_file(args.params or ("head" if args.head else "default"))
    return run_demo(args.source, args.head, params, args.seconds, args.out)


def _run(args: argparse.Namespace) -> int:
    from saliency_ros.offline.result_files import earlier_results
    from saliency_ros.offline.sources import open_recording

    settings = _settings(parameter_file(args.params), args.node, args.assignments)
    earlier = earlier_results(args.out, args.input, args.overwrite, args.maps)
    recording = open_recording(args.input, args.topic, args.node, args.rate, args.seconds)

    from saliency_ros.offline.replay import replay  # loads the model, so it comes after the checks

    return replay(recording, settings, args.out, earlier, args.maps)


def _settings(file: Path, node: str | None, assignments: list[str]) -> Settings:
    """As in ROS, the last value of a parameter is the only one that is checked."""
    changes = {name: value for text in assignments for name, value in read_assignment(text).items()}
    try:
        return Settings().updated(migrate_and_log(read_parameters(file, node) | changes))
    except ValueError as error:
        raise ValueError(f"{file}{', with -p' if changes else ''}: {error}") from error


def _evaluate(args: argparse.Namespace) -> int:
    from saliency_ros.evaluation.command import evaluate

    files = [parameter_file(name) for name in args.params or ["default"]]
    seeds = args.seeds or int(args.foci)
    evaluate(args.dataset, files, args.out, args.overwrite, args.only, args.pixels_per_degree, seeds)
    return 0


def main(arguments: list[str] | None = None) -> int:
    args = _parser().parse_args(arguments)
    try:
        use_one_thread()
        return int(args.run(args))
    except ModuleNotFoundError as error:
        extra = f"[{_EXTRAS[args.command]}]" if args.command in _EXTRAS else ""
        advice = f"in the checkout, run: pip install '.{extra}'"
        if str(error.name).partition(".")[0] in _READERS:
            advice = f"to read videos and bags, run: pip install {' '.join(_READERS)}"
        print(f"saliency {args.command}: {error}; {advice}", file=sys.stderr)
    except (ValueError, OSError, ImportError) as error:
        print(f"saliency {args.command}: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print(f"saliency {args.command}: interrupted", file=sys.stderr)
        return 130
    return 1


if __name__ == "__main__":
    sys.exit(main())
