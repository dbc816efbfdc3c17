"""Refits the adapter and the base model in grader/data. It takes about an hour on one core."""

import argparse
import shutil
import sys
from pathlib import Path

from grader import prepare
from grader.evaluation.common import DiskCache
from grader.evaluation.datasets import DataError
from grader.fitting.base import fit_base
from grader.model import BASE_FOLDER


def main() -> None:
    parser = argparse.ArgumentParser("python -m grader.fitting", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--wordnet", type=Path, required=True, help="WordNet 3.0's database folder")
    parser.add_argument("--work", type=Path, required=True, help="a folder for checkpoints")
    parser.add_argument("--head-only", action="store_true", help="keep the present adapter")
    options = parser.parse_args()
    try:
        options.work.mkdir(parents=True, exist_ok=True)
        if not options.head_only:
            from grader.fitting.tune import tune

            pretrained = prepare.locate(prepare.ENTAILMENT_ENCODER)
            adapter = tune(options.data, options.wordnet, pretrained, options.work)
            shutil.copyfile(adapter, prepare.ADAPTER)
        model = fit_base(options.data, options.wordnet, DiskCache(options.work))
    except (DataError, OSError, prepare.EncoderError) as error:
        parser.error(str(error))
    model.save(BASE_FOLDER)
    print(f"Wrote {model.version} to {BASE_FOLDER}", file=sys.stderr)


if __name__ == "__main__":
    main()
