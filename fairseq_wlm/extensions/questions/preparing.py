"""The steps of `wlm prepare-labels` that differ for questions."""

import logging
from collections.abc import Sequence

import numpy as np

from fairseq_wlm.errors import WlmError
from fairseq_wlm.extensions.questions.heads import pieces_within
from fairseq_wlm.extensions.questions.labels import USUAL_LONGEST_ANSWER, AnswerSettings
from fairseq_wlm.extensions.questions.passages import encode_question
from fairseq_wlm.extensions.questions.question import Question, QuestionExample, questions_of
from fairseq_wlm.preprocess.holding_out import hold_out
from fairseq_wlm.text.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

_LEAST_ARTICLES = 5  # With fewer, one of them is too much to hold out.
_MEASURED_ANSWERS = 5000


def hold_out_articles(
    given: Sequence[QuestionExample], seed: int
) -> tuple[list[QuestionExample], list[QuestionExample]]:
    """A training and a validation split. Questions on an article share facts, so stay together."""
    questions = questions_of(given)
    by_article = len({each.article for each in questions}) >= _LEAST_ARTICLES
    groups = [(by_article and each.article) or each.passage for each in questions]
    rows = hold_out(range(len(given)), seed, groups.__getitem__)
    train, valid = ([given[row] for row in each] for each in rows)
    message = "No validation split was given, so %d questions are held out, by whole %s."
    logger.info(message, len(valid), "articles" if by_article else "passages")
    return train, valid


def learn_settings(train: Sequence[Question], vocabulary: Vocabulary) -> AnswerSettings:
    """The way to answer that suits the training questions, with the longest span to look for."""
    if train[0].choices:
        return AnswerSettings(chooses=True)
    located = [(each.passage, each.located) for each in train if each.located]
    if not located:
        raise WlmError("no training question has its answer in its passage. Check the files.")
    if lost := sum(bool(each.answers) for each in train) - len(located):
        logger.warning("%d training questions teach nothing: no answer is in the passage.", lost)
    lengths = [
        len(pieces_within(vocabulary.encode_with_offsets(passage)[1], *span))
        for passage, span in located[:: len(located) // _MEASURED_ANSWERS + 1]
    ]
    longest = max(USUAL_LONGEST_ANSWER, int(np.quantile(lengths, 0.99, method="higher")))
    threshold = 0.0 if all(each.answers for each in train) else 0.5
    return AnswerSettings(longest=longest, threshold=threshold)


def pieces_of(question: Question, vocabulary: Vocabulary) -> list[list[int]]:
    """The pieces of the question with each choice, then of the passage without its `<mask>`."""
    leads, passage, _ = encode_question(question, vocabulary)
    return [*leads, [id_ for id_ in passage if id_ != vocabulary.mask]]
