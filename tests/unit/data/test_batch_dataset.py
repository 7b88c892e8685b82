from types import SimpleNamespace

import numpy as np
import pytest
from fairseq.data import ConcatDataset

from fairseq_wlm.data.batch_dataset import BatchDataset
from fairseq_wlm.data.correction_dataset import CorrectionDataset, RealPairs
from fairseq_wlm.data.labelled_dataset import LabelledDataset
from fairseq_wlm.data.noisy_labelled_dataset import NoisyLabelledDataset
from fairseq_wlm.data.token_lines import TokenLines
from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import LabelSet, Utterance
from fairseq_wlm.text.vocabulary import Vocabulary

VOCABULARY = Vocabulary(list("abcdef"))
SHARDS = ["a", "a b", "b c a"], ["d e", "f"]


def lines(texts):
    return TokenLines.of_lists(VOCABULARY.encode_lines(texts))


def labelled(texts, intents=("x", "y")):
    utterances = (Utterance(tuple(text.split()), None, "x") for text in texts)
    rows = [SimpleNamespace(utterance=e, piece_counts=[1] * len(e.words)) for e in utterances]
    return LabelledDataset(lines(texts), rows, LabelSet(intents, ()), seed=1)


def noisy(texts):
    recogniser = SimpleNamespace(hear=lambda words, rng: words[::-1], tags_parts=False)
    as_is = SimpleNamespace(apply=lambda words: SimpleNamespace(tokens=words))
    return NoisyLabelledDataset(labelled(texts), recogniser, VOCABULARY, as_is, 64)


def corrections(texts):
    pairs = RealPairs(lines(texts), lines(texts), [Transcript((text,), text) for text in texts])
    return CorrectionDataset([pairs], substitutes_only=False, clean_share=None, seed=1)


@pytest.mark.parametrize("make", [labelled, noisy, corrections])
@pytest.mark.parametrize("indices", [[4, 0, 3, 2], [3, 4]])
def test_concatenated_shards_give_the_batch_of_their_joined_text(make, indices):
    joined = ConcatDataset([make(texts) for texts in SHARDS])
    batch = joined.collater([joined[index] for index in indices])
    expected = make([*SHARDS[0], *SHARDS[1]]).batch(np.array(indices))
    assert batch["gold"] == expected["gold"]
    for key, tensor in expected["net_input"].items():
        assert batch["net_input"][key].tolist() == tensor.tolist()


def test_an_item_can_be_inspected():
    assert labelled(SHARDS[0])[-2]["gold"][0].words == ("a", "b")


class WholeBatches(BatchDataset):
    def batch(self, indices):
        return {"sizes": self.sizes[indices].tolist()}


def test_datasets_that_cannot_share_a_batch_are_refused():
    first, second = (WholeBatches(np.array([size]), seed=1) for size in (3, 4))
    assert first.collater([second[0]]) == {"sizes": [4]}
    with pytest.raises(WlmError, match="Override `examples` and `collate`"):
        first.collater([first[0], second[0]])
    one = labelled(SHARDS[0])
    for other in (labelled(SHARDS[1], intents=("y", "x")), noisy(SHARDS[1])):
        with pytest.raises(WlmError, match="differ in their kind"):
            one.collater([one[0], other[0]])
    with pytest.raises(WlmError, match="cannot collate a dict"):
        one.collater([dict(one[0])])
