"""Speed beside the alternatives: python benchmarks/speed.py DATA_FOLDER WORK_FOLDER [PART...]

With no PART it runs them all, which takes two cores an hour and a half. It needs `pip install '.[benchmarks]'`.
Models are kept in WORK_FOLDER: `student` uses the BERT that `time-to-quality` trains.
"""

import argparse
from importlib import import_module
from pathlib import Path

from machine import describe_machine

from elecbert.common.console import columns
from elecbert.common.process_settings import own_process

PARTS = "finetuning time-to-quality prediction zero-shot student gpu labelling commands scale audit".split()

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    options.work.mkdir(parents=True, exist_ok=True)
    own_process()  # as the command line does
    print(describe_machine())
    for part in options.parts or PARTS:
        for table in import_module(f"timing.{part.replace('-', '_')}").measure(
            options.data.resolve(), options.work.resolve()
        ):
            print(f"\n{part}\n{columns(table)}", flush=True)
