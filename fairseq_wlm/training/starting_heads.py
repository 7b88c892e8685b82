"""Set a labeler's heads from what its encoder already knows, before any fine-tuning.

A random head sends large and meaningless gradients into the encoder, which a few examples cannot
make up for (Kumar et al., 2022). So each intent starts at the mean of its examples, as in a
prototypical network (Snell et al., 2017), and the tags start as a logistic regression.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from fairseq_wlm.runtime.windows import pad_windows, windows
from fairseq_wlm.text.stances import SpokenUtterance
from fairseq_wlm.text.utterance import UNSEEN, Utterance
from fairseq_wlm.text.vocabulary import Vocabulary

STARTING_SCALE = 10  # An intent's logit starts as this multiple of a cosine.
_UNLIKELY = -4  # The starting score of a tag that should not follow another.
_TAG_PENALTY = 10  # The precision of the Gaussian prior on the regression's weights.
_TAG_STEPS = 40
_BATCH = 32


class Embedded(NamedTuple):
    """The encoder's view of some utterances."""

    sentences: Tensor  # [utterances, width], of unit length.
    words: list[Tensor]  # For each utterance, [words, width].


@torch.no_grad()
def embed(model: Any, vocabulary: Vocabulary, given: Sequence[Utterance]) -> Embedded:
    """Embed utterances, of which any that is longer than the model gives only its beginning."""
    limit, device = model.max_positions(), next(model.parameters()).device
    cut = [next(windows(vocabulary.encode_words(each.words), limit)) for each in given]
    order = sorted(range(len(cut)), key=lambda row: len(cut[row].tokens))
    sentences, words = {}, {}
    for start in range(0, len(order), _BATCH):
        rows = order[start : start + _BATCH]
        tokens, _ = pad_windows([cut[row] for row in rows])
        states = model.encoder.every_state(torch.from_numpy(tokens).to(device)).float()
        for row, own in zip(rows, states, strict=True):
            sentences[row] = own[: len(cut[row].tokens)].mean(dim=0)
            words[row] = own[cut[row].word_positions]
    rows = list(range(len(cut)))
    means = torch.stack([sentences[row] for row in rows])
    return Embedded(functional.normalize(means, dim=1), [words[row] for row in rows])


def start_heads(model: Any, examples: Sequence[Utterance], embedded: Embedded) -> None:
    """Set all the heads that `model` has. Its intent head must read cosines."""
    if model.intent_head is not None:
        _start_intents(model, examples, embedded.sentences)
    if model.slot_head is not None:
        _start_tags(model, examples, embedded.words)
    if model.crf is not None:
        _start_transitions(model, examples)


def start_stances(model: Any, spoken: Sequence[SpokenUtterance], embedded: Embedded) -> None:
    pairs = zip(spoken, embedded.words, strict=True)
    ids = [stance.value for each, own in pairs for stance in each.stances[: len(own)]]
    _regress(model.stance_head.output, torch.cat(embedded.words), ids)


@torch.no_grad()
def _start_intents(model: Any, examples: Sequence[Utterance], sentences: Tensor) -> None:
    layer = model.intent_head.output
    ids = torch.tensor([model.labels.intent_id(each.intent) for each in examples])
    is_known = ids != UNSEEN
    sums = torch.zeros(layer.weight.shape).index_add_(0, ids[is_known], sentences.cpu()[is_known])
    layer.weight.copy_(functional.normalize(sums, dim=1) * STARTING_SCALE / model.intent_scale)
    layer.bias.zero_()


def _start_tags(model: Any, examples: Sequence[Utterance], words: Sequence[Tensor]) -> None:
    tagged = [(each.tags, own) for each, own in zip(examples, words, strict=True) if each.tags]
    ids = [model.labels.tag_id(tag) for tags, own in tagged for tag in tags[: len(own)]]
    _regress(model.slot_head.output, torch.cat([own for _, own in tagged]), ids)


def _regress(layer: torch.nn.Linear, states: Tensor, ids: Sequence[int]) -> None:
    """Set a layer to the logistic regression of labels on the words' states."""
    targets = torch.tensor(ids, device=states.device)
    weight = states.new_zeros(layer.weight.shape, requires_grad=True)
    bias = states.new_zeros(layer.bias.shape, requires_grad=True)
    optimizer = torch.optim.LBFGS(
        [weight, bias], max_iter=_TAG_STEPS, history_size=10, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimizer.zero_grad()
        logits = functional.linear(states, weight, bias)
        errors = functional.cross_entropy(logits, targets, ignore_index=UNSEEN, reduction="sum")
        # The bias has a prior too, or a tag that no example has would sink without end.
        prior = _TAG_PENALTY * weight.square().sum() + bias.square().sum()
        total = (errors + prior / 2) / len(targets)
        total.backward()
        return total

    optimizer.step(loss)
    with torch.no_grad():
        layer.weight.copy_(weight)
        layer.bias.copy_(bias)


@torch.no_grad()
def _start_transitions(model: Any, examples: Sequence[Utterance]) -> None:
    """Discourage a slot that begins with I-, and one that is cut in two as no example's is."""
    tags, crf = model.labels.tags, model.crf
    seen = {pair for each in examples for pair in pairwise(each.tags or ())}

    def is_unlikely(before: str, after: str) -> bool:
        if before[2:] != after[2:]:
            return after.startswith("I-")
        return after.startswith("B-") and (before, after) not in seen

    steps = [[is_unlikely(before, after) for after in tags] for before in tags]
    crf.transitions.copy_(_UNLIKELY * torch.tensor(steps))
    crf.start.copy_(_UNLIKELY * torch.tensor([tag.startswith("I-") for tag in tags]))
    crf.end.zero_()
