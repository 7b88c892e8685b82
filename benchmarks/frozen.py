"""The baseline for `wlm fit`: its own encoder, frozen, with logistic regressions on top.

It uses transformers and scikit-learn, and none of our models.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from transformers import AutoModel, AutoTokenizer

from fairseq_wlm.text.request import Request, means_out_of_scope
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import join_words, scored_words

INTENT_C, TAG_C = 100, 1  # The inverse strengths of the two regressions' penalties.
KEPT = 0.95  # Of the training examples, each measured from its nearest other one.
_BATCH = 64


class FrozenBaseline:
    """Intents from the mean state, tags from each word's first piece, and scope by cosine."""

    def __init__(self, encoder: str, train: Sequence[Utterance]) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(encoder)
        self._model = AutoModel.from_pretrained(encoder).eval()
        train = [each.as_read_by(scored_words) for each in train]
        sentences, words = self._embed(train, with_words=train[0].tags is not None)
        intents = [each.intent for each in train]
        self._only_intent = intents[0]
        self._intents = self._tags = None
        if len(set(intents)) > 1:
            self._intents = LogisticRegression(C=INTENT_C, max_iter=1000).fit(sentences, intents)
        if words:
            tags = [tag for each in train for tag in each.tags or ()]
            regression = LogisticRegression(C=TAG_C, max_iter=100)
            self._tags = regression.fit(np.concatenate(words), tags)
        self._examples = sentences[[not means_out_of_scope(each) for each in intents]]
        nearest_others = [np.partition(self._examples @ each, -2)[-2] for each in self._sample()]
        self._least_cosine = np.quantile(nearest_others, 1 - KEPT)

    def predict(self, texts: Sequence[str]) -> list[Request]:
        given = [Utterance(scored_words(text)) for text in texts]
        sentences, words = self._embed(given, with_words=self._tags is not None)
        intents = self._intents.predict(sentences) if self._intents else None
        are_far = (sentences @ self._examples.T).max(axis=1) < self._least_cosine
        requests = []
        for row, each in enumerate(given):
            tags = None
            if self._tags:
                tags = tuple(map(str, self._tags.predict(words[row]))) if each.words else ()
            intent = self._only_intent if intents is None else str(intents[row])
            request = Request.of_utterance(Utterance(each.words, tags, intent))
            requests.append(request._replace(is_rejected=bool(are_far[row])))
        return requests

    def _sample(self) -> Any:
        """Up to about 2,000 of the examples' embeddings, which are enough for a quantile."""
        return self._examples[:: max(len(self._examples) // 2000, 1)]

    @torch.inference_mode()
    def _embed(self, given: Sequence[Utterance], with_words: bool) -> tuple[Any, list[Any]]:
        """The sentences' unit embeddings and, if they are wanted, the states of their words."""
        texts = [join_words(each.words) for each in given]
        order = sorted(range(len(texts)), key=lambda row: len(texts[row]))
        sentences, words = {}, {}
        for start in range(0, len(order), _BATCH):
            rows = order[start : start + _BATCH]
            inputs = self._tokenizer(
                [texts[row] for row in rows],
                padding=True,
                truncation=True,
                return_offsets_mapping=True,
                return_tensors="pt",
            )
            ends = inputs.pop("offset_mapping")[:, :, 1]
            states = self._model(**inputs).last_hidden_state
            for place, row in enumerate(rows):
                mean = states[place, inputs["attention_mask"][place] == 1].mean(dim=0)
                sentences[row] = (mean / mean.norm()).numpy()
                if with_words:
                    starts = torch.tensor(_starts(given[row].words, texts[row]))
                    first_pieces = (ends[place] > starts[:, None]).int().argmax(dim=1)
                    words[row] = states[place, first_pieces].numpy()
        stacked = np.stack([sentences[row] for row in range(len(texts))])
        return stacked, [words[row] for row in sorted(words)]


def _starts(words: Sequence[str], text: str) -> list[int]:
    starts, end = [], 0
    for word in words:
        starts.append(text.index(word, end))
        end = starts[-1] + len(word)
    return starts
