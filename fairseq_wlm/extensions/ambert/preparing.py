"""Learn the phrases of a corpus, for `wlm prepare-text --phrases`."""

import itertools
import logging

from fairseq_wlm.errors import WlmError
from fairseq_wlm.extensions.ambert.phrases import Segmenter, mine_phrases
from fairseq_wlm.preprocess.pieces import training_sample
from fairseq_wlm.preprocess.spool import Spool
from fairseq_wlm.runtime.cores import chunks
from fairseq_wlm.text.batching import sentences
from fairseq_wlm.text.vocabulary import EOS, Vocabulary

logger = logging.getLogger(__name__)


def learn_phrases(spool: Spool, vocabulary: Vocabulary, most: int) -> list[tuple[int, ...]]:
    """Mine phrases from the vocabulary's sample, so memory does not grow with the corpus."""
    parts = chunks(training_sample(spool), len, 1 << 20)
    lines = (line for part in parts for line in vocabulary.encode_lines(part))
    phrases = mine_phrases(lines, vocabulary, most)
    if not phrases:
        raise WlmError("no phrase recurs in this text. Give more, or leave out --phrases.")
    if len(phrases) < most:
        logger.warning("the text has only %d phrases that recur.", len(phrases))
    segment = Segmenter(Vocabulary(vocabulary.entries, vocabulary.tokenizer, phrases))
    fine = sentences(vocabulary.encode_lines(list(itertools.islice(training_sample(spool), 2000))))
    ratio = (segment(fine).tokens > EOS).sum() / (fine > EOS).sum()
    logger.info("With %s phrases, text is %.0f%% as long.", f"{len(phrases):,}", 100 * ratio)
    return phrases
