"""Export a checkpoint as folders that transformers loads with its stock classes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors.torch import save_file
from torch.nn import functional
from transformers import AutoConfig

from fairseq_wlm.conversion import model_card
from fairseq_wlm.conversion.exportable import require_exportable
from fairseq_wlm.conversion.key_table import Weights, to_theirs
from fairseq_wlm.conversion.origins import LICENCE_FILE
from fairseq_wlm.conversion.portable_tokenizer import PortableTokenizer, portable_tokenizer
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.output import staged_folder
from fairseq_wlm.formats.stored.model_folder import checkpoint_in
from fairseq_wlm.inference.corrector import Corrector
from fairseq_wlm.inference.labeler import Labeler
from fairseq_wlm.inference.language_model import LanguageModel
from fairseq_wlm.inference.loading import kind_of, load_checkpoint
from fairseq_wlm.models.families import FAMILIES
from fairseq_wlm.models.wlm import WlmModel

_FILES = ("README.md", "config.json", "model.safetensors", "tokenizer*.json", LICENCE_FILE)
_OWN_FILES = [folder + name for folder in ("", "intent/", "slots/") for name in _FILES]
_MEAN = (
    "This model reads its intent from the mean of all positions, and stock classes from the first. "
    "`wlm export-onnx` keeps it."
)


@dataclass(frozen=True)
class _Part:
    """One exported folder. A stock class has one head, so intents and slots get a folder each."""

    folder: str
    class_suffix: str
    heads: tuple[str, ...]
    labels: Sequence[str] = ()


def export_hf(checkpoint: Path, out: Path, overwrite: bool = False) -> list[str]:
    """Write `out`. Return notes on what the export omits, which its model card repeats."""
    with staged_folder(out, overwrite, _OWN_FILES, [checkpoint]) as root:
        loaded = load_checkpoint(checkpoint_in(checkpoint))
        if isinstance(loaded, Corrector):
            raise WlmError(
                f"{checkpoint} is a corrector, for which transformers has no class. Use "
                "`wlm export-onnx`."
            )
        require_exportable(getattr(loaded, "model", None), checkpoint)
        if not isinstance(loaded, Labeler | LanguageModel):
            raise WlmError(f"{checkpoint} is {kind_of(loaded)}. Name an encoder's checkpoint.")
        model = loaded.model
        if not isinstance(model, WlmModel):
            raise WlmError(
                f"{checkpoint} is fairseq's RoBERTa. Convert it with `wlm import-fairseq`."
            )
        tokenizer = portable_tokenizer(loaded.vocabulary)
        notes = tokenizer.notes  # Normalizing may add to them.
        if isinstance(loaded, Labeler):
            if loaded.labels.reads_pairs or loaded.labels.regresses:
                raise WlmError(
                    f"{checkpoint} is a model of pairs or scores. Use `wlm export-onnx`."
                )
            tokenizer.normalize_first(loaded.normalization)
            tokenizer.split_as(loaded.splitter)
            notes += model_card.notes_on_scope(loaded)
            intents, tags = loaded.labels.intents, loaded.labels.tags
            parts = [
                _Part("intent", "ForSequenceClassification", ("pooler", "intent_head"), intents),
                _Part("slots", "ForTokenClassification", ("slot_head",), tags),
            ]
            parts = [part for part in parts if part.labels]
            if model.pools_mean and intents:
                if not tags:
                    raise WlmError(f"{checkpoint} cannot be exported so. {_MEAN}")
                del parts[0]
                notes.append(f"The intents are not carried. {_MEAN}")
            if model.crf is not None:
                notes.append(
                    "The CRF is not carried, since stock classes have none: each word gets its own "
                    "likeliest tag, which is less accurate. `wlm export-onnx` keeps it."
                )
        else:
            assert isinstance(loaded, LanguageModel)
            suffix = "WithLMHeadModel" if model.shape.family == "xlm" else "ForMaskedLM"
            parts = [_Part("", suffix, ("token_head",))]
            if model.shape.family == "bert":
                notes.append("BERT's pooler is not carried, since the masked-model class has none.")

        weights = _fit_stock_classes(tokenizer.reorder(model.state_dict()), model)
        for part in parts:
            _write_part(root / part.folder, part, weights, model, tokenizer)
        if isinstance(loaded, Labeler):
            model_card.write_labeler_cards(root, loaded, notes)
        else:
            model_card.write_language_model_card(root, loaded, notes)
    return notes


def _fit_stock_classes(weights: Weights, model: WlmModel) -> Weights:
    """Add zero weights that the transformers class requires and this model lacks."""
    shape = model.shape
    width = shape.encoder_embed_dim
    if shape.family != "xlm":
        no_types = weights["encoder.tokens.weight"].new_zeros(1, shape.embedding_width)
        has_types = "token_types" in FAMILIES[shape.family].options
        return {"encoder.token_types.weight": no_types} | weights if has_types else weights
    missing = 4 * width - shape.encoder_ffn_embed_dim
    if missing < 0:
        raise WlmError(
            f"transformers' XLM has a feed-forward of 4 x {width}, and this model's is "
            f"{shape.encoder_ffn_embed_dim}. Use `wlm export-onnx`, or train with --family bert."
        )
    padding = {"expand.weight": (0, 0, 0, missing), "expand.bias": (0, missing)}
    padding["contract.weight"] = (0, missing)
    return {
        key: functional.pad(weight, padding.get(".".join(key.split(".")[-2:]), ()))
        for key, weight in weights.items()
    }


def _write_part(
    folder: Path, part: _Part, weights: Weights, model: WlmModel, tokenizer: PortableTokenizer
) -> None:
    family = model.shape.family
    folder.mkdir(exist_ok=True)
    used = {
        key: weights[key] for key in weights if key.partition(".")[0] in ("encoder", *part.heads)
    }
    names = FAMILIES[family].names
    theirs = to_theirs(used, names)
    if "token_head.weight" in used and ".decoder." in names["token_head.weight"]:
        # Untying the matrix also unties the output layer's bias from the head's.
        bias = str(names["token_head.bias"])
        theirs[bias.replace(".bias", ".decoder.bias")] = theirs[bias].clone()
    save_file(theirs, folder / "model.safetensors", metadata={"format": "pt"})

    settings = _settings(model, tokenizer)
    settings["architectures"] = [FAMILIES[family].class_prefix + part.class_suffix]
    if part.labels:
        settings["id2label"] = dict(enumerate(part.labels))
        settings["label2id"] = {label: id_ for id_, label in enumerate(part.labels)}
    AutoConfig.for_model(family, **settings).save_pretrained(folder)
    _write_tokenizer(folder, tokenizer, model)


def _settings(model: WlmModel, tokenizer: PortableTokenizer) -> dict[str, Any]:
    shape, ids = model.shape, tokenizer.special_ids()
    family = FAMILIES[shape.family]
    limits = {
        f"count positions from {shape.position_offset}": shape.position_offset
        != (ids["pad"] + 1 if family.counts_from_padding else 0),
        "have segment embeddings": shape.token_types and "token_types" not in family.options,
        "have another layer_norm_eps than 1e-12": shape.layer_norm_eps != 1e-12
        and "layer_norm_eps" not in family.options,
    }
    if limit := next(filter(limits.get, limits), None):
        raise WlmError(f"transformers' {shape.family} cannot {limit}. Use `wlm export-onnx`.")
    ours = vars(shape) | dict(
        zip(("dropout", "attention_dropout"), model.dropout_rates, strict=True)
    )
    ours |= {"token_types": max(shape.token_types, 1), "embedding_dim": shape.embedding_width}
    settings = {
        **{key: ours[option] for option, key in family.options.items()},
        "vocab_size": len(tokenizer.our_ids),
        "max_position_embeddings": shape.max_positions + shape.position_offset,
        "tie_word_embeddings": not shape.untie_output,
        **{f"{name}_token_id": ids[name] for name in ("bos", "pad", "eos")},
    }
    if shape.family == "xlm":
        settings["mask_token_id"] = ids["mask"]
        settings |= {f"{name}_index": ids[name] for name in ("bos", "pad", "eos", "unk", "mask")}
    return settings


def _write_tokenizer(folder: Path, portable: PortableTokenizer, model: WlmModel) -> None:
    portable.tokenizer.save(str(folder / "tokenizer.json"))
    tokens = {
        name: portable.tokenizer.id_to_token(id_) for name, id_ in portable.special_ids().items()
    }
    roles = {role: role for role in ("bos", "pad", "eos", "unk", "mask")} | {
        "cls": "bos",
        "sep": "eos",
    }
    # XLM would add the token embeddings of any token_type_ids that it was given.
    types = ["token_type_ids"] if model.shape.token_types > 1 else []
    settings = {
        # A family's own class would rebuild the tokenizer its own way, and ignore this file's.
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_max_length": model.max_positions(),
        "model_input_names": ["input_ids", *types, "attention_mask"],
        **{f"{role}_token": tokens[name] for role, name in roles.items()},
    }
    (folder / "tokenizer_config.json").write_text(json.dumps(settings, indent=2) + "\n")
