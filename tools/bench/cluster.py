"""Measure what it costs to run on several nodes of one host, over shm."""
import argparse

import cluster_ads
import cluster_replicas
import cluster_shuffle
import places
from engines import Setting
from markdown import target_table
from options import duration, list_of, positive, size

PARTS = {"ads": cluster_ads, "shuffle": cluster_shuffle, "replicas": cluster_replicas}


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--parts", type=list_of(PARTS), default=list(PARTS), help=f"a list ({','.join(PARTS)})")
    add("--rows", type=positive, default=10_000_000, help="rows to link to (%(default)s)")
    add("--seconds", type=duration, default=5.0, help="of each run, roughly (5)")
    add("--shuffle-size", type=size, default="256MiB", help="of each node's rows (%(default)s)")
    add("--size", type=size, default="512MiB", help="of the replicated state (%(default)s)")
    places.add_options(parser, runs=3)


def run(setting: Setting, options: argparse.Namespace) -> str:
    sections = [PARTS[name].measure(setting, options) for name in options.parts]
    targets = [row for section in sections for row in section.targets]
    parts = ["### Nodes on one host, over shm"]
    parts += [text for section in sections for text in section.texts]
    return "\n\n".join([*parts, target_table(targets)] if targets else parts)
