"""How far a coverage network's outputs are from one sample's labels."""

import torch
from torch import Tensor
from torch.nn import functional

from grader.fitting.examples import CORRECT, SALAD
from grader.fitting.network import Outputs
from grader.fitting.word_labels import LabelledSample
from grader.networks.deberta import CONTRADICTED, LINK_SHARPNESS, MISSING, SAID
from grader.networks.layout import Layout

_LINK_WEIGHT, _COVERAGE_WEIGHT, _WEAK_WEIGHT = 0.3, 0.3, 0.2


def loss_of(outputs: Outputs, layout: Layout, labelled: LabelledSample) -> Tensor:
    target, whole = labelled.sample.target, outputs.whole
    is_salad = torch.tensor(float(target == SALAD))
    loss = functional.binary_cross_entropy_with_logits(whole[-1], is_salad)
    if target == SALAD:
        return loss
    loss = loss + functional.cross_entropy(whole[:-1], torch.tensor(target), label_smoothing=0.02)
    in_reference = outputs.as_reference[layout.reference.rows].log_softmax(-1)
    in_answer = outputs.as_answer[layout.answer.rows].log_softmax(-1)
    places = [torch.from_numpy(layout.reference.within(i.in_reference)) for i in labelled.ideas]
    verdicts = [
        -in_reference[place, idea.verdict].mean()
        for idea, place in zip(labelled.ideas, places, strict=True)
        if place.any()
    ]
    if verdicts:
        loss = loss + labelled.weight_of_ideas * len(verdicts) ** 0.5 * torch.stack(verdicts).mean()
    if labelled.false_additions is not None:
        return loss + _word_loss(outputs, layout, labelled, places)

    # With one label for a whole answer, the share of the reference that is said should be its mark.
    covered, mark = in_reference[:, SAID].exp().mean(), torch.tensor(target[0] + target[1] / 2)
    loss = loss + _COVERAGE_WEIGHT * functional.binary_cross_entropy(covered.clamp(0, 1), mark)
    if target == CORRECT:
        return loss - _WEAK_WEIGHT * in_answer[:, [SAID, MISSING]].logsumexp(-1).mean()
    if not mark:
        return loss - _WEAK_WEIGHT * in_answer[:, [MISSING, CONTRADICTED]].logsumexp(-1).mean()
    return loss


def _word_loss(
    outputs: Outputs, layout: Layout, labelled: LabelledSample, places: list[Tensor]
) -> Tensor:
    """Which of the answer's words are credited or false, and which idea each speaks of."""
    spoken = [torch.from_numpy(layout.answer.within(idea.in_answer)) for idea in labelled.ideas]
    classes = torch.full((len(layout.answer.offsets),), MISSING)
    for idea, words in sorted(zip(labelled.ideas, spoken, strict=True), key=lambda p: p[0].verdict):
        classes[words] = idea.verdict
    classes[torch.from_numpy(layout.answer.within(labelled.false_additions or ()))] = CONTRADICTED
    loss = functional.cross_entropy(outputs.as_answer[layout.answer.rows], classes)

    known = [at for at, place in enumerate(places) if place.any()]
    if len(known) < 2:
        return loss
    links = functional.normalize(outputs.links, dim=-1)
    ideas = torch.stack([links[layout.reference.rows][places[at]].mean(0) for at in known])
    logits = LINK_SHARPNESS * links[layout.answer.rows] @ functional.normalize(ideas, dim=-1).T
    owners = torch.stack([spoken[at] for at in known], 1).float()
    owners, logits = owners[rows := owners.any(1)], logits[rows]
    if not len(owners):
        return loss
    return loss + _LINK_WEIGHT * functional.cross_entropy(logits, owners / owners.sum(1, True))
