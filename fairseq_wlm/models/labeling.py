"""The encoder with heads for intents and slots, which fine-tuning trains."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from fairseq_wlm.models.backend import TorchBackend, to_numpy
from fairseq_wlm.models.config import WlmConfig
from fairseq_wlm.models.crf import Crf
from fairseq_wlm.models.heads import LabelHead, Pooler
from fairseq_wlm.models.packing import Packing, true_positions
from fairseq_wlm.models.wlm import WlmModel
from fairseq_wlm.runtime.heads import Heads, decode, heads_for
from fairseq_wlm.runtime.heads.base import Example
from fairseq_wlm.text.utterance import LabelSet


class LabelLogits(NamedTuple):
    """Either kind is None if the data had no such labels."""

    intents: Tensor | None  # [batch, intents]; for a score, [batch, 1]
    tags: Tensor | None  # [batch, words, tags]


class Outputs(NamedTuple):
    """All that the model makes of a batch, in the order of the runtime's `Scores`."""

    intents: Tensor | None
    tags: Tensor | None
    embeddings: Tensor  # [batch, width]: what the intent is read from.
    stances: Tensor | None  # [batch, words, stances]


class LabelingModel(WlmModel):
    """The model for fine-tuning, with a head for the intent and one for each word's tag.

    A tag is read at the word's first piece, and the intent at `<s>` or from all pieces.
    A registered `LabelKind` uses the same two layers, with the sizes that its labels give.
    """

    has_embedding = True
    # The modules whose outputs stand for the intents, and for the tags.
    intent_modules: ClassVar[tuple[str, ...]] = ("intent_head", "intent_sharpness")
    tag_modules: ClassVar[tuple[str, ...]] = ("slot_head", "crf")

    def __init__(self, cfg: WlmConfig, symbols: int, labels: LabelSet) -> None:
        super().__init__(cfg, symbols)
        self.labels = labels
        self.encoder.reads_pairs = labels.reads_pairs
        intents, tags = labels.sentence_outputs, labels.word_outputs
        self.pools_mean = cfg.pooling == "mean"
        self.intent_scale = cfg.intent_scale
        if self.intent_scale:
            # The inverse of the temperature that validation finds. Training does without it.
            self.intent_sharpness = nn.Buffer(torch.ones(()))
        has_pooler = intents and self.shape.has_head_layers and not self.pools_mean
        self.pooler = Pooler(self.shape) if has_pooler else None
        self.intent_head = LabelHead(self.shape, intents, cfg.dropout) if intents else None
        self.slot_head = LabelHead(self.shape, tags, cfg.dropout) if tags else None
        self.crf = Crf(tags) if cfg.crf else None
        stances = len(labels.stances)
        self.stance_head = LabelHead(self.shape, stances, cfg.dropout) if stances else None
        for head in filter(None, (self.intent_head, self.slot_head, self.crf, self.stance_head)):
            for weight in head.parameters():
                weight.is_of_head = True  # type: ignore[attr-defined]

    def forward(
        self,
        src_tokens: Tensor,
        word_positions: Tensor,
        real_indices: Tensor | None = None,
        label_indices: Tensor | None = None,
        every_stream: bool = False,
        with_outputs: bool = False,
    ) -> LabelLogits | list[LabelLogits] | tuple[list[LabelLogits], Outputs]:
        """`word_positions` [batch, words] holds columns of `src_tokens`, padded with 0.

        A subclass may predict in several streams. With `every_stream`, the result is a list of the
        logits of each, all of which are trained. The first is the model's answer. If
        `with_outputs` is set too, all the `Outputs` follow that list.
        """
        outputs = self.embed(src_tokens, word_positions, real_indices, label_indices)
        if not every_stream:
            return LabelLogits(outputs.intents, outputs.tags)
        streams = [LabelLogits(outputs.intents, self.with_crf_weights(outputs.tags))]
        return (streams, outputs) if with_outputs else streams

    def agreement_losses(
        self, streams: Sequence[LabelLogits], batch: Mapping[str, Any]
    ) -> list[Tensor]:
        """Penalties on the differences between streams, which `agreement_weight` scales."""
        return []

    def _unfit_heads(self, saved_labels: LabelSet | None) -> set[str]:
        """The heads that were trained on other labels, even if their sizes match."""
        own = self.labels
        saved = saved_labels if saved_labels and saved_labels.kind_name == own.kind_name else None
        same_intents = saved and (saved.intents, saved.regresses) == (own.intents, own.regresses)
        same_tags = saved and saved.tags == own.tags
        return {
            *(() if same_intents else self.intent_modules),
            *(() if same_tags else self.tag_modules),
        }

    def with_crf_weights(self, tags: Tensor | None) -> Tensor | None:
        """The same logits, made to depend on the CRF's weights.

        torch's DDP expects a gradient for just the weights behind its outputs.
        The CRF's loss comes after `forward`, and for one word it needs no transitions.
        """
        if self.crf is None or tags is None:
            return tags
        return tags + 0 * torch.stack([weight.sum() for weight in self.crf.parameters()]).sum()

    def embed(
        self,
        tokens: Tensor,
        word_positions: Tensor,
        real_indices: Tensor | None = None,
        label_indices: Tensor | None = None,
    ) -> Outputs:
        """The logits of `forward`, with each sentence's embedding and each word's stance."""
        firsts, words, wanted = self.places(tokens, word_positions, label_indices)
        if self.pools_mean:
            packing = Packing.of_tokens(tokens, real_indices)
            states = self.encoder.transform(self.encoder.embed(tokens, packing), packing)
            sentences = mean_state(packing.pad(states), packing.is_real)
            states = states.index_select(0, packing.rows(wanted))
        else:
            states = self.encoder(tokens, torch.cat([firsts, wanted]), real_indices)
            sentences, states = states[: len(firsts)], states[len(firsts) :]
        intents = None if self.intent_head is None else self.score_intents(sentences)
        tags = None if self.slot_head is None else self.slot_head(states)
        stances = None if self.stance_head is None else self.stance_head(states)
        return Outputs(
            intents=intents,
            tags=self.by_word(tags, words, word_positions),
            embeddings=sentences,
            stances=self.by_word(stances, words, word_positions),
        )

    def places(
        self, tokens: Tensor, word_positions: Tensor, known: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Flat indices: of each `<s>`, and of the words to tag in each of the two inputs."""
        firsts = torch.arange(len(tokens), device=tokens.device) * tokens.shape[1]
        words = true_positions(self.labels.scored_positions(word_positions), known)
        if self.slot_head is None and self.stance_head is None:
            words = words[:0]
        return firsts, words, (firsts[:, None] + word_positions).flatten()[words]

    def by_word(self, packed: Tensor | None, words: Tensor, positions: Tensor) -> Tensor | None:
        """Logits for `words`, as [batch, words, tags]."""
        if packed is None:
            return None
        tags = packed.new_full((positions.numel(), packed.shape[1]), self.labels.padding_logit)
        return tags.index_copy_(0, words, packed).view(*positions.shape, packed.shape[1])

    def score_intents(self, states: Tensor) -> Tensor:
        assert self.intent_head is not None
        if not self.intent_scale:
            return self.intent_head(self.pool(states))
        logits = self.intent_head(self.intent_scale * functional.normalize(states, dim=-1))
        return logits if self.training else logits * self.intent_sharpness

    def pool(self, states: Tensor) -> Tensor:
        return states if self.pooler is None else self.pooler(states)

    @property
    def heads(self) -> Heads:
        return heads_for(self.labels, self.crf)

    @property
    def gives_outputs(self) -> bool:
        """Whether `embed` has this model's answers. It would pass over a plugin's own `forward`."""
        return self.has_embedding and type(self).forward is LabelingModel.forward

    @property
    def backend(self) -> TorchBackend:
        """The runtime's back end, which also gives embeddings and stances if `gives_outputs`."""
        return TorchBackend(self, self.embed if self.gives_outputs else None)

    def label(
        self, examples: Sequence[Example], intents: Tensor | None, tags: Tensor | None
    ) -> list[Example]:
        """`examples` with the likeliest labels, from the logits of `forward`."""
        return decode(self.heads, (to_numpy(intents), to_numpy(tags)), examples)


def mean_state(states: Tensor, is_real: Tensor) -> Tensor:
    """[batch, length, width] to [batch, width], without the padding."""
    return (states * is_real[..., None]).sum(dim=1) / is_real.sum(dim=1, keepdim=True)
