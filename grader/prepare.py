"""Fetches the encoders and exports them for ONNX Runtime, once: `python -m grader.prepare`."""

import argparse
import sys

from grader.evidence import readers
from grader.networks.checkpoints import cache_folder
from grader.types import EncoderError


def main(*, multilingual: bool = False) -> None:
    try:
        for reader in readers.READERS:
            if reader.is_english or multilingual:
                reader.prepare()
    except EncoderError as error:
        sys.exit(f"Error: {error}")
    print(f"The encoders are ready in {cache_folder()}", file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m grader.prepare")
    parser.add_argument("--multilingual", action="store_true", help="also for other languages")
    main(multilingual=parser.parse_args().multilingual)
