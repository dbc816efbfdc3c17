from random import Random

import numpy as np
import pytest
import torch

from grader.evidence.readers import newest
from grader.fitting.loss import loss_of
from grader.fitting.network import TunableNetwork
from grader.fitting.tune import RECIPES, read_batch
from grader.fitting.word_labels import label_written
from grader.fitting.written import parse_answer
from grader.networks.layout import lay_out, load_tokenizer
from grader.types import Idea, Question

READER = newest()


@pytest.fixture(scope="module")
def tokenizer():
    return load_tokenizer(READER.entailment_network.locate())


def network():
    return TunableNetwork(READER.entailment_network.locate(), RECIPES[READER.id].frozen_layers)


@pytest.mark.parametrize("opening", ["", "We watched it for a while. " * 25])
def test_the_exported_network_agrees_with_the_one_that_was_tuned(opening, tokenizer):
    tuned = network().eval()
    tuned.load(READER.adapter)
    texts = "Why does ice float?", f"{opening}It is lighter.", "Ice is less dense than water."
    layout = lay_out(tokenizer, *texts)
    with torch.no_grad():
        (outputs,) = read_batch(tuned, [layout])
    whole, coverage = READER.network().read(*texts)
    assert np.abs(whole.labels - outputs.whole[:-1].softmax(-1).numpy()).max() < 0.1
    by_token = outputs.as_reference[layout.reference.rows].softmax(-1).numpy()
    assert coverage.reference.words == ["ice", "is", "less", "dense", "than", "water"]
    # Eight-bit rounding shows most where a probability is near a half.
    assert np.abs(coverage.reference.probabilities - by_token[:6]).max() < 0.2


def test_tuning_lowers_the_loss_on_labelled_words(tokenizer):
    ideas = Idea("Roots take up water.", 0.5), Idea("Roots anchor the plant.", 0.5)
    question = Question("What are roots for?", ("They take up water, and anchor it.",), ideas)
    answer = parse_answer("a/1/1", question, "plain", "«1|They drink», and «!|they sing».")
    labelled = label_written(answer, [answer], Random(0))
    layout = lay_out(tokenizer, question.prompt, answer.text, labelled.sample.reference)
    torch.manual_seed(0)
    tuned, losses = network().eval(), []
    optimiser = torch.optim.Adam(tuned.parameters(), lr=3e-4)
    for _ in range(4):
        loss = loss_of(read_batch(tuned, [layout])[0], layout, labelled)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    assert losses[-1] < 0.8 * losses[0]
