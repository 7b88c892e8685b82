import itertools

import pytest
import torch

from fairseq_wlm.models.crf import Crf
from fairseq_wlm.text.utterance import UNSEEN


def score(crf, emissions, path):
    steps = sum(crf.transitions[step] for step in itertools.pairwise(path))
    return crf.start[path[0]] + emissions[range(len(path)), path].sum() + steps + crf.end[path[-1]]


@pytest.mark.parametrize("seed", range(5))
def test_loss_and_decoding_match_a_list_of_every_path(seed):
    torch.manual_seed(seed)
    crf = Crf(3)
    for weight in crf.parameters():
        torch.nn.init.normal_(weight, std=2)
    lengths = [4, 1, 0, 3]
    is_word = torch.arange(4) < torch.tensor(lengths)[:, None]
    emissions = 3 * torch.randn(4, 4, 3)
    tags = torch.randint(3, (4, 4)).masked_fill(~is_word, UNSEEN)
    tags[3, 1] = UNSEEN

    expected, decoded = 0, crf.decode(emissions, is_word)
    for row, length in enumerate(lengths):
        if length:
            paths = list(itertools.product(range(3), repeat=length))
            scores = torch.stack([score(crf, emissions[row], path) for path in paths])
            gold = tags[row, :length]
            right = ((torch.tensor(paths) == gold) | (gold == UNSEEN)).all(dim=1)
            expected += scores.logsumexp(0) - scores[right].logsumexp(0)
            assert tuple(decoded[row, :length].tolist()) == paths[scores.argmax()]
    torch.testing.assert_close(crf.loss(emissions, tags, is_word), expected)
