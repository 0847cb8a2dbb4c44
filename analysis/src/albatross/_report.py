"""The albatross-report command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import h5py  # type: ignore[import-untyped]

from . import _file
from ._page import page

MACHINE_FAILED, BAD_INPUT = 1, 2


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="albatross-report",
        description="Writes one self-contained HTML page about a results file, and prints its path.",
        allow_abbrev=False,
    )
    parser.add_argument("results", type=Path, metavar="RESULTS.h5", help="a job may still be writing it")
    parser.add_argument("-o", dest="output", type=Path, metavar="FILE", help="default: RESULTS.html, beside RESULTS.h5")
    options = parser.parse_args(arguments)
    try:
        results = _file.open(options.results)
    except OSError as error:
        return _fail(f"{options.results}: {error.strerror or error}", BAD_INPUT)
    except ValueError as error:
        return _fail(str(error), BAD_INPUT)
    with results:
        output = options.output or options.results.with_suffix(".html")
        if problem := _unfit_output(output):
            return _fail(f"{output}: {problem}", BAD_INPUT)
        text = page(results, options.results.name)
    try:
        output.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        return _fail(f"{output}: {error.strerror}", MACHINE_FAILED)
    print(output)
    return 0


def _unfit_output(output: Path) -> str | None:
    if output.is_dir():
        return "is a folder; give -o a file name"
    if not output.parent.is_dir():
        return "its folder does not exist"
    if h5py.is_hdf5(output):
        return "is an HDF5 file, which the report would overwrite; give -o another name"
    return None


def _fail(message: str, status: int) -> int:
    print(f"albatross-report: {message}", file=sys.stderr)
    return status
