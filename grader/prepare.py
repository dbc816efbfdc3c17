"""Fetches the encoders and exports them for ONNX Runtime, once: `python -m grader.prepare`."""

import sys

from grader.evidence import readers
from grader.networks import encoder, entailment
from grader.networks.checkpoints import cache_folder
from grader.types import EncoderError


def main() -> None:
    try:
        for reader in readers.READERS:
            encoder.exported(reader.sentence_encoder, int8=True)
            entailment.exported(reader.entailment_network, reader.adapter, reader.encoders)
    except EncoderError as error:
        sys.exit(f"Error: {error}")
    print(f"The encoders are ready in {cache_folder()}", file=sys.stderr)


if __name__ == "__main__":
    main()
