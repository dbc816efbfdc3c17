"""Fits the newest reader's adapter and base model. It takes about an hour on one core."""

import argparse
import shutil
import sys
from pathlib import Path

from grader.evaluation.common import DiskCache
from grader.evaluation.datasets import DataError
from grader.evidence import readers
from grader.fitting.base import fit_base
from grader.types import EncoderError


def main() -> None:
    parser = argparse.ArgumentParser("python -m grader.fitting", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--wordnet", type=Path, required=True, help="WordNet 3.0's database folder")
    parser.add_argument("--work", type=Path, required=True, help="a folder for checkpoints")
    parser.add_argument("--head-only", action="store_true", help="keep the present adapter")
    options = parser.parse_args()
    reader = readers.newest()
    assert reader.base_model
    try:
        options.work.mkdir(parents=True, exist_ok=True)
        if reader.adapter and not options.head_only:
            from grader.fitting.tune import tune

            pretrained = reader.entailment_network.locate()
            adapter = tune(options.data, options.wordnet, pretrained, options.work)
            shutil.copyfile(adapter, reader.adapter)
        model = fit_base(reader, options.data, options.wordnet, DiskCache(options.work))
    except (DataError, OSError, EncoderError) as error:
        parser.error(str(error))
    model.save(reader.base_model)
    print(f"Wrote {model.version} to {reader.base_model}", file=sys.stderr)


if __name__ == "__main__":
    main()
