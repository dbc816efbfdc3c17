"""The options that the commands for tuning share."""

from argparse import ArgumentParser
from pathlib import Path


def add_folder_options(parser: ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--wordnet", type=Path, required=True, help="WordNet 3.0's database folder")
    parser.add_argument("--written", type=Path, default=Path("tuning"), help="the written answers")
    parser.add_argument("--work", type=Path, required=True, help="a folder for checkpoints")
