"""RoBERTa's hub interface, on the tokenizer that a checkpoint carries."""

from itertools import groupby
from typing import Any

import torch
from fairseq import utils
from fairseq.models.roberta import RobertaHubInterface
from torch import Tensor

from fairseq_wlm.errors import WlmError
from fairseq_wlm.inference.filling import cut_around_masks
from fairseq_wlm.models.wlm import WlmModel
from fairseq_wlm.text.vocabulary import BOS, EOS, Vocabulary


class HubInterface(RobertaHubInterface):
    """The result of `from_pretrained`, for our models and for a RoBERTa trained with warps."""

    def __init__(self, cfg: Any, task: Any, model: Any) -> None:
        super().__init__(cfg, task, model)
        self.vocabulary: Vocabulary = task.vocabulary

    def encode(self, sentence: str, *addl_sentences: str, no_separator: bool = False) -> Tensor:
        """The ids of `<s> a b </s>`, or for a pair, of `<s> a b </s> </s> c d </s>`."""
        self.vocabulary.require_pieces(" ".join([sentence, *addl_sentences]))
        first, *others = self.vocabulary.encode_lines([sentence, *addl_sentences])
        ids = [BOS, *first, EOS]
        for other in others:
            ids += [*other, EOS] if no_separator else [EOS, *other, EOS]
        return torch.tensor(ids)

    def decode(self, tokens: Tensor) -> str | list[str]:
        """The text of one row of ids, or a list of texts if it has separators."""
        if tokens.dim() != 1:
            raise WlmError(f"tokens has the shape {list(tokens.shape)}. Give one row at a time.")
        ids = tokens.tolist()
        sentences: list[list[int]] = [[]]
        for previous, id_ in zip([BOS, *ids], ids, strict=False):
            if previous == id_ == EOS:
                sentences.append([])
            elif id_ not in (BOS, EOS):
                sentences[-1].append(id_)
        texts = [self._text(sentence) for sentence in sentences]
        return texts[0] if len(texts) == 1 else texts

    def extract_features(
        self, tokens: Tensor, return_all_hiddens: bool = False
    ) -> Tensor | list[Tensor]:
        """The last layer's states, [batch, length, width]; or the embeddings' and every layer's."""
        if not isinstance(self.model, WlmModel):
            return super().extract_features(tokens, return_all_hiddens)
        features, extra = self.model.extract_features(self._batch(tokens), return_all_hiddens)
        if return_all_hiddens:
            return [states.transpose(0, 1) for states in extra["inner_states"]]
        return features

    def fill_mask(self, masked_input: str, topk: int = 5) -> list[tuple[str, float, str]]:
        """The likeliest fillings of one `<mask>`, each as (text, probability, piece).

        Special symbols such as `<insert>` are never offered.
        """
        if self.task.labels:
            raise WlmError("this model is fine-tuned, and fills no masks. Load a pre-trained one.")
        parts = cut_around_masks(masked_input, self.vocabulary)
        masks = [part.match for part in parts if part.match["mask"]]
        if len(masks) != 1:
            raise WlmError(f"the text has {len(masks)} masks. Give it exactly one <mask>.")
        tokens = self._batch(torch.tensor([BOS, *(id_ for p in parts for id_ in p.ids), EOS]))
        with torch.no_grad(), utils.model_eval(self.model):
            logits, _ = self.model(tokens, masked_tokens=tokens == self.vocabulary.mask)
        ordinary = self.vocabulary.ordinary_ids
        best = logits[0].float().softmax(dim=0).cpu()[ordinary].topk(min(topk, len(ordinary)))
        # A piece that begins a word brings its own space.
        before = masked_input[: masks[0].start()].removesuffix(" ")
        after = masked_input[masks[0].end() :]
        pieces = (self._piece(int(ordinary[index])) for index in best.indices.tolist())
        return [
            (before + piece + after, probability, piece)
            for piece, probability in zip(pieces, best.values.tolist(), strict=True)
        ]

    def register_classification_head(self, name: str, *args: Any, **kwargs: Any) -> None:
        if isinstance(self.model, WlmModel):
            raise WlmError(
                "only a RoBERTa takes a classification head. Fine-tune this model with `wlm train "
                "finetune`, or put a layer of your own on extract_features."
            )
        super().register_classification_head(name, *args, **kwargs)

    def predict(self, head: str, tokens: Tensor, return_logits: bool = False) -> Tensor:
        if isinstance(self.model, WlmModel):
            raise WlmError("only a RoBERTa has classification heads. Use fairseq_wlm.load.")
        return super().predict(head, tokens, return_logits)

    def _batch(self, tokens: Tensor) -> Tensor:
        if (length := tokens.shape[-1]) > (limit := self.model.max_positions()):
            raise ValueError(f"tokens exceeds maximum length: {length} > {limit}")  # As RoBERTa's.
        return torch.atleast_2d(tokens).to(self.device)

    def _text(self, ids: list[int]) -> str:
        """The tokenizer's text, with special symbols spelled out, since it has no ids for them."""
        runs = groupby(ids, key=lambda id_: id_ in self.vocabulary.special_ids)
        return " ".join(self.vocabulary.decode(list(run)).strip() for _, run in runs)

    def _piece(self, id_: int) -> str:
        """A piece's text, after a space if it begins a word."""
        text = self.vocabulary.decode([id_]).strip()
        if self.vocabulary.tokenizer is None or self.vocabulary.word_beginnings()[id_]:
            return f" {text}"
        return text.removeprefix("##")
