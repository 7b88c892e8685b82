"""Spelling errors: characters replaced by ones that sound or look like them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.confusion_set import read_confusion_set
from fairseq_wlm.tasks.correction_options import CorrectionConfig, register_noise
from fairseq_wlm.text.vocabulary import UNK, Vocabulary
from fairseq_wlm.text.warp import Ints, Operation, Warp
from fairseq_wlm.warping.rates import WarpRates
from fairseq_wlm.warping.row_random import RowRandom
from fairseq_wlm.warping.warper import Warper

# Share of errors drawn from the confusion set; the rest are random, as in Soft-Masked BERT.
CONFUSED_SHARE = 0.8


class ConfusionWarper(Warper):
    """A warper that substitutes only among the confusion set's pieces, sparing punctuation."""

    def __init__(
        self, vocabulary: Vocabulary, rate: float, confusions: Mapping[str, Sequence[str]]
    ) -> None:
        super().__init__(vocabulary, WarpRates(rate, 0, 0, 1, 0, 0))

        def ids_of(words: Sequence[str]) -> set[int]:
            encoded = (vocabulary.encode_word(word, "joined") for word in words)
            return {ids[0] for ids in encoded if len(ids) == 1} - {UNK}

        self._alike = {
            id_: sorted(ids_of(others) - {id_})
            for word, others in confusions.items()
            for id_ in ids_of([word])
        }
        self._replacements = np.array(sorted({*self._alike}.union(*self._alike.values())), np.int64)
        if len(self._replacements) < 2:
            raise WlmError("the vocabulary has none of the confusion set. Check that they match.")
        self._is_known = np.isin(np.arange(len(vocabulary)), self._replacements)

    def __call__(self, original: Ints, lengths: Ints, random: RowRandom) -> Warp:
        warp = super().__call__(original, lengths, random)
        unknown = ~self._is_known[warp.original]
        warp.tokens[unknown], warp.operations[unknown] = original[unknown], Operation.NONE
        at = np.nonzero(warp.operations)
        for row, column, draw in zip(*at, random.integers_at(*at).tolist(), strict=True):
            choice, percent = divmod(draw, 100)
            if (alike := self._alike.get(original[row, column])) and percent < 100 * CONFUSED_SHARE:
                warp.tokens[row, column] = alike[choice % len(alike)]
        return warp


@register_noise
def confusion_noise(cfg: CorrectionConfig, vocabulary: Vocabulary) -> ConfusionWarper | None:
    if not cfg.confusion_set:
        return None
    if not 0 < cfg.confusion_rate <= 1:
        raise WlmError(f"confusion_rate is {cfg.confusion_rate}. Give a fraction above 0.")
    confusions = read_confusion_set(Path(cfg.confusion_set).expanduser())
    return ConfusionWarper(vocabulary, cfg.confusion_rate, confusions)
