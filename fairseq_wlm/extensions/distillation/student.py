"""`wlm shrink`: a small encoder to distil into, with a teacher's knowledge of single words."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from fairseq_wlm.conversion.importing import write_checkpoint
from fairseq_wlm.conversion.portable_tokenizer import portable_tokenizer
from fairseq_wlm.data.background import read_background
from fairseq_wlm.extensions.distillation.teacher import Teacher
from fairseq_wlm.extensions.distillation.vocabulary import choose_pieces, cut_tokenizer
from fairseq_wlm.formats.labelled.dataset import read_dataset
from fairseq_wlm.formats.output import staged_file
from fairseq_wlm.models.config import WlmConfig
from fairseq_wlm.models.initialization import embedding_std
from fairseq_wlm.models.warped import WarpedModel
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.text.cue_words import base_language
from fairseq_wlm.text.utterance import second_of
from fairseq_wlm.text.vocabulary import BOS, EOS, MULTILINGUAL_SIZE, Vocabulary
from fairseq_wlm.warping.speaker.phrasing import Phrasing, has_speaker

# Pieces. A multilingual vocabulary cuts words finer, and its order says less of any one language.
SIZE, SIZE_IF_MULTILINGUAL = 12_000, 20_000
_HEAD_WIDTH = 32
_MOST_LISTED = 2000  # Values of a slot, since a long list of names would fill the vocabulary.
_BATCH = 512


def shrink(
    checkpoint: Path,
    data: Path,
    out: Path,
    *,
    layers: int,
    heads: int,
    size: int | None = None,
    overwrite: bool = False,
) -> None:
    """Write a student's starting checkpoint for the teacher in `checkpoint`, and its `data`."""
    with staged_file(out, overwrite, [checkpoint, data]) as path:
        teacher = Teacher.load(checkpoint)
        whole = portable_tokenizer(teacher.state.vocabulary)
        is_multilingual = len(teacher.state.vocabulary) > MULTILINGUAL_SIZE
        size = size or (SIZE_IF_MULTILINGUAL if is_multilingual else SIZE)
        kept = choose_pieces(whole.tokenizer, list(_domain_texts(teacher.state, data)), size)
        tokenizer = cut_tokenizer(whole.tokenizer, kept)
        vocabulary = Vocabulary.of_tokenizer(tokenizer)

        # The teacher's id for each of the student's.
        rows = dict(zip(vocabulary.tokenizer_ids, (whole.our_ids[e] for e in kept), strict=True))
        rows |= zip(vocabulary.special_ids, teacher.state.vocabulary.special_ids, strict=True)
        cfg = WlmConfig(
            encoder_layers=layers,
            encoder_embed_dim=heads * _HEAD_WIDTH,
            encoder_attention_heads=heads,
            max_positions=teacher.model.max_positions(),
        )
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            weights = WarpedModel(cfg, len(vocabulary)).state_dict()
        views = _views_of(teacher.model, [rows[id_] for id_ in range(len(vocabulary))])
        weights["encoder.tokens.weight"] = _narrowed(views, heads * _HEAD_WIDTH)
        write_checkpoint(path, weights, cfg, vocabulary, origin=teacher.state.origin)


def _domain_texts(state: TaskState, data: Path) -> Iterator[str]:
    """All that the student will be trained on, as it will read it."""
    examples = (e for part in read_dataset(data) if part.split != "test" for e in part.utterances)
    for each in examples:
        yield " ".join(state.as_read(" ".join([*each.words, *(second_of(each) or ())])))
    for catalogue in state.domain.catalogues.values():
        yield from (" ".join(state.as_read(each)) for each in [*catalogue.listed][:_MOST_LISTED])
    if has_speaker(language := state.domain.language):
        yield from Phrasing.read(language, state.as_read).words
    if base_language(language) == "en":
        yield from (each.text for each in read_background(state))


@torch.no_grad()
def _views_of(teacher: Any, ids: Sequence[int]) -> Tensor:
    """Each piece's embedding in the teacher, beside its last state when it is said alone.

    The first tells rare pieces apart, and the second has what the layers know of them.
    """
    pieces = torch.tensor(ids)
    alone = torch.stack([torch.full_like(pieces, BOS), pieces, torch.full_like(pieces, EOS)], dim=1)
    states = [teacher.encoder.every_state(each).mean(dim=1) for each in alone.split(_BATCH)]
    views = teacher.encoder.tokens(pieces), torch.cat(states)
    return torch.cat([functional.normalize(each - each.mean(dim=0), dim=1) for each in views], 1)


def _narrowed(views: Tensor, width: int) -> Tensor:
    """The principal components of `views`, half whitened, at the scale of a new embedding."""
    components, spreads, _ = torch.linalg.svd(views, full_matrices=False)
    table = (components * spreads.sqrt())[:, :width]
    # The least come first, since the first dimensions are shared with the positions.
    table = functional.pad(table, (0, width - table.shape[1])).flip(1)
    return functional.normalize(table, dim=1) * embedding_std(width) * width**0.5
