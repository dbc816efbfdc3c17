"""Tunes a coverage network's adapter, in rounds that can each be resumed."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from safetensors.numpy import save_file
from tokenizers import Tokenizer
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from grader.evidence.readers import ENGLISH_1
from grader.fitting.loss import loss_of
from grader.fitting.mixing import Mix, Sources
from grader.fitting.network import Outputs, TunableNetwork
from grader.fitting.word_labels import LabelledSample
from grader.networks.layout import Layout, lay_out, load_tokenizer

WARM_UP_STEPS = 30
# A step joins batches of unlike lengths, so that it sees samples from several sources.
BATCH, BATCHES_A_STEP = 8, 2
MAX_TOKENS = 320
# Batches are padded to a multiple of this, as the processor's kernels are made for each shape.
_LENGTH_STEP = 8

Batch = Sequence[tuple[Layout, LabelledSample]]


@dataclass(frozen=True)
class Recipe:
    frozen_layers: int
    mix: Mix
    # The learning rate at the start and end of each round.
    rates: tuple[tuple[float, float], ...]
    first_adapter: Path | None = None


RECIPES = {
    "english-2": Recipe(
        frozen_layers=3,
        mix=Mix(written=2000, scientsbank=1700, beetle=250, saf=200, trivia=500, generated=1500),
        rates=((1e-3, 8e-4), (8e-4, 4e-4), (4e-4, 0.0)),
        first_adapter=ENGLISH_1.adapter,
    ),
    # Tuned in English alone. Its lower layers, which are alike across languages, stay as they are.
    "multilingual-1": Recipe(
        frozen_layers=7,
        mix=Mix(written=2000, scientsbank=900, beetle=100, saf=60, trivia=300, generated=1000),
        rates=((8e-4, 6e-4), (6e-4, 0.0)),
    ),
}


def tune(recipe: Recipe, sources: Sources, pretrained: Path, work: Path) -> Path:
    """Runs the rounds that `work` does not hold yet, and returns the last one's adapter."""
    torch.manual_seed(0)
    network = TunableNetwork(pretrained, recipe.frozen_layers)
    if recipe.first_adapter:
        network.load(recipe.first_adapter)
    tokenizer = load_tokenizer(pretrained)
    work.mkdir(parents=True, exist_ok=True)
    for number, rates in enumerate(recipe.rates, start=1):
        adapter = work / f"round-{number}.safetensors"
        if not adapter.exists():
            random = Random(number)
            torch.manual_seed(number)
            print(f"Round {number} of {len(recipe.rates)}", file=sys.stderr)
            _run(network, _batches(sources.draw(recipe.mix, random), tokenizer, random), *rates)
            save_file(network.adapter(), adapter)
        network.load(adapter)
    return adapter


def read_batch(network: TunableNetwork, layouts: Sequence[Layout]) -> list[Outputs]:
    ids = pad_sequence([torch.tensor(layout.ids) for layout in layouts], batch_first=True)
    ids = torch.nn.functional.pad(ids, (0, -ids.shape[1] % _LENGTH_STEP))
    return [Outputs(*row) for row in zip(*network(ids), strict=True)]


def _batches(samples: list[LabelledSample], tokenizer: Tokenizer, random: Random) -> list[Batch]:
    rows = [
        (lay_out(tokenizer, each.sample.prompt, each.sample.answer, each.sample.reference), each)
        for each in samples
    ]
    rows = [row for row in rows if len(row[0].ids) <= MAX_TOKENS]
    rows.sort(key=lambda row: (-(-len(row[0].ids) // _LENGTH_STEP), random.random()))
    starts = range(0, len(rows), BATCH)
    return [rows[start : start + BATCH] for start in random.sample(starts, len(starts))]


def _run(network: TunableNetwork, batches: Sequence[Batch], first: float, last: float) -> None:
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=0.0, fused=True
    )
    network.train()
    average = 1.0
    progress = tqdm(batches, mininterval=10)
    for number, batch in enumerate(progress, start=1):
        outputs = read_batch(network, [layout for layout, _ in batch])
        losses = [loss_of(each, *row) for each, row in zip(outputs, batch, strict=True)]
        loss = torch.stack(losses).mean()
        torch.autograd.backward(loss)
        average += 0.01 * (loss.item() - average)
        progress.set_postfix(loss=f"{average:.3f}", refresh=False)
        if number % BATCHES_A_STEP == 0:
            warmth = min(1.0, number / BATCHES_A_STEP / WARM_UP_STEPS)
            optimiser.param_groups[0]["lr"] = warmth * (
                first + (last - first) * number / len(batches)
            )
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimiser.step()
            optimiser.zero_grad()
