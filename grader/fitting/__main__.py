"""Fits a reader's adapter and base model. It takes under an hour on one core."""

import argparse
import shutil
import sys
from pathlib import Path

from grader.evaluation.common import DiskCache
from grader.evaluation.datasets import DataError
from grader.evidence.readers import Reader, newest
from grader.fitting.base import fit_base
from grader.fitting.mixing import Sources
from grader.fitting.options import add_folder_options
from grader.types import EncoderError


def main() -> None:
    parser = argparse.ArgumentParser("python -m grader.fitting", description=__doc__)
    add_folder_options(parser)
    parser.add_argument("--multilingual", action="store_true", help="not the English reader")
    parser.add_argument("--head-only", action="store_true", help="keep the present adapter")
    options = parser.parse_args()
    reader = newest(english=not options.multilingual)
    assert reader.base_model
    try:
        options.work.mkdir(parents=True, exist_ok=True)
        sources = Sources(options.data, options.wordnet, options.written)
        if not options.head_only:
            fit_adapter(reader, sources, options.work / reader.id)
        model = fit_base(reader, sources, DiskCache(options.work))
    except (DataError, OSError, EncoderError) as error:
        parser.error(str(error))
    model.save(reader.base_model)
    print(f"Wrote {model.version} to {reader.base_model}", file=sys.stderr)


def fit_adapter(reader: Reader, sources: Sources, work: Path) -> None:
    from grader.fitting.tune import RECIPES, tune

    assert reader.adapter
    adapter = tune(RECIPES[reader.id], sources, reader.entailment_network.locate(), work)
    reader.adapter.parent.mkdir(exist_ok=True)
    shutil.copyfile(adapter, reader.adapter)


if __name__ == "__main__":
    main()
