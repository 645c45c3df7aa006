"""The kinds of value that options take."""
import argparse
import re
from collections.abc import Callable, Collection

MIB = 2**20
GIB = 2**30


def positive(text: str) -> int:
    if not text.replace("_", "").isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return int(text)


def duration(text: str) -> float:
    if not re.fullmatch(r"\d+(\.\d{1,3})?", text) or not float(text):
        raise argparse.ArgumentTypeError(f"{text} is not a number of seconds, such as 30 or 0.5")
    return float(text)


def size(text: str) -> int:
    match = re.fullmatch(r"([1-9]\d*)(MiB|GiB)", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text} is not a size such as 40MiB or 4GiB")
    return int(match[1]) * (MIB if match[2] == "MiB" else GIB)


def list_of(known: Collection[str]) -> Callable[[str], list[str]]:
    """Names between commas. They come back in the order of `known`."""

    def parse(text: str) -> list[str]:
        names = text.split(",")
        if unknown := [name for name in names if name not in known]:
            raise argparse.ArgumentTypeError(f"'{unknown[0]}' is not one of {', '.join(known)}")
        return [name for name in known if name in names]

    return parse
