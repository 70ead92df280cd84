import argparse
from pathlib import Path

from saliency_ros.ros.isolation import isolate
from saliency_ros.runtime.threads import use_one_thread
from tools.experiments.parts import named, run_parts


def _data(text):
    if not Path(text, "footage").is_dir():
        print(f"There is no {Path(text, 'footage')}, so the frames are simulated.")
    return Path(text)


def main():
    use_one_thread()
    isolate()
    from tools.benchmarks import commands, hosts, library, node, steering

    parser = argparse.ArgumentParser(prog="benchmarks")
    parser.add_argument("--data", type=_data, required=True, help="folder with footage/, and any of the other sets")
    parts = named(
        *(library.sizes, library.encodings, library.variants, library.outputs, library.rivals, steering.steering),
        *(node.overhead, node.four_cameras, node.start_up, commands.run, commands.others),
        *(hosts.two_hosts, node.long_soak),
    )
    run_parts(parser, parts)


main()
