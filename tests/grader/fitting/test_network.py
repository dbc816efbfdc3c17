import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer

from grader.evidence.readers import DEBERTA, ENGLISH_1
from grader.fitting.network import Network
from grader.networks.entailment import shared_network, token_ids


@pytest.mark.parametrize("opening", ["", "We watched it for a while. " * 25])
def test_the_exported_network_agrees_with_the_one_that_was_tuned(opening):
    pretrained = DEBERTA.locate()
    network = Network(pretrained).eval()
    for name, value in load_file(ENGLISH_1.adapter).items():
        network.tuned[name].data.copy_(value)
    texts = "Why does ice float?", f"{opening}It is lighter.", "Ice is less dense than water."
    ids = token_ids(Tokenizer.from_file(str(pretrained / "tokenizer.json")), *texts)
    with torch.no_grad():
        padded = network(torch.tensor([[*ids, 0, 0]]))[0, :-1].softmax(-1).numpy()
    exported = shared_network(DEBERTA, ENGLISH_1.adapter, ENGLISH_1.encoders)
    assert np.abs(exported.read(*texts).labels - padded).max() < 0.1
