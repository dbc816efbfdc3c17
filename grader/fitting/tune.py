"""Tunes the entailment network's adapter, in rounds that can each be resumed."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import torch
from safetensors.numpy import save_file
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from grader.fitting import edits
from grader.fitting.examples import RIGHT, SALAD, Sample, example_of, read_training
from grader.fitting.generated import Generator
from grader.fitting.harder import HarderGenerator
from grader.fitting.lexicon import Lexicon
from grader.fitting.network import Network
from grader.networks.entailment import token_ids

# The learning rate at the start and end of each round. A round reads SciEntsBank once, with
# fresh samples of the rest.
RATES = ((1e-3, 1e-3), (1e-3, 8e-4), (8e-4, 4e-4), (4e-4, 0.0))
BEETLE_SAMPLE, SAF_SAMPLE, GENERATED = 600, 90, 3000
# The rounds after these add harder kinds of example, and other wordings of the references.
PLAIN_ROUNDS, HARDER = 2, 1200
# The last round only lets the rate fall, so it is cut short.
LAST_BATCHES = 700
WARM_UP_STEPS = 30
# A step joins two batches of unlike lengths, so that it sees both real and generated examples.
BATCH, BATCHES_A_STEP = 8, 2
MAX_TOKENS = 320


def tune(data: Path, wordnet: Path, pretrained: Path, work: Path) -> Path:
    """Runs the rounds that `work` does not hold yet, and returns the last one's adapter."""
    torch.manual_seed(0)
    network = Network(pretrained)
    tokenizer = Tokenizer.from_file(str(pretrained / "tokenizer.json"))
    lexicon = Lexicon(wordnet)
    real = {
        name: [example_of(marked) for marked in read_training(data, name)[0]]
        for name in ("scientsbank", "beetle", "saf")
    }
    work.mkdir(parents=True, exist_ok=True)
    for number, rates in enumerate(RATES, start=1):
        adapter = work / f"round-{number}.safetensors"
        if not adapter.exists():
            random = Random(number)
            torch.manual_seed(number)
            print(f"Round {number} of {len(RATES)}", file=sys.stderr)
            examples = _mix(real, lexicon, random, is_late=number > PLAIN_ROUNDS)
            batches = list(_batches(examples, tokenizer, random))
            _run(network, batches[:LAST_BATCHES] if number == len(RATES) else batches, *rates)
            save_file(network.adapter(), adapter)
        for name, value in load_file(adapter).items():
            network.tuned[name].data.copy_(value)
    return adapter


def _mix(
    real: dict[str, list[Sample]], lexicon: Lexicon, random: Random, *, is_late: bool
) -> list[Sample]:
    # Transcribers corrected SciEntsBank's spelling, which nobody does for a real class.
    examples = [
        replace(example, answer=edits.terse(edits.misspelt(example.answer, random)))
        if random.random() < 0.1
        else example
        for example in real["scientsbank"]
    ]
    examples += random.sample(real["beetle"], BEETLE_SAMPLE)
    examples += random.sample(real["saf"], SAF_SAMPLE)
    if is_late:
        examples = _with_other_references(examples, random)
    generator = (HarderGenerator if is_late else Generator)(real["scientsbank"], lexicon, random)
    return examples + generator.examples(GENERATED + is_late * HARDER)


def _with_other_references(examples: list[Sample], random: Random) -> list[Sample]:
    """Lets a full, correct answer stand as the reference. A hundred are soon learnt by heart."""
    wordings = defaultdict(list)
    for example in examples:
        if example.target == RIGHT and 0.7 < len(example.answer) / len(example.reference) < 1.6:
            wordings[example.reference].append(example.answer)
    return [
        replace(example, reference=random.choice(others))
        if (others := [text for text in wordings[example.reference] if text != example.answer])
        and random.random() < 0.35
        else example
        for example in examples
    ]


def _batches(
    examples: Sequence[Sample], tokenizer: Tokenizer, random: Random
) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    rows = [(token_ids(tokenizer, e.prompt, e.answer, e.reference), e.target) for e in examples]
    rows = [row for row in rows if len(row[0]) <= MAX_TOKENS]
    rows.sort(key=lambda row: len(row[0]) + 3 * random.random())
    starts = range(0, len(rows), BATCH)
    for start in random.sample(starts, len(starts)):
        ids, targets = zip(*rows[start : start + BATCH], strict=True)
        yield (
            pad_sequence([torch.tensor(row) for row in ids], batch_first=True),
            torch.tensor(targets),
            torch.tensor([float(target == SALAD) for target in targets]),
        )


def _run(
    network: Network, batches: Sequence[tuple[Tensor, Tensor, Tensor]], first: float, last: float
) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0.0)
    network.train()
    average = 1.0
    progress = tqdm(batches, mininterval=10)
    for number, (ids, targets, salad) in enumerate(progress, start=1):
        logits = network(ids)
        loss = functional.cross_entropy(logits[:, :-1], targets, label_smoothing=0.02)
        loss = loss + functional.binary_cross_entropy_with_logits(logits[:, -1], salad)
        loss.backward()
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
