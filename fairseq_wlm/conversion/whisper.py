"""A Whisper from Hugging Face, as the files that the runtime listens with."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from fairseq_wlm.conversion.whisper_graphs import write_decoder, write_encoder
from fairseq_wlm.errors import WlmError
from fairseq_wlm.hub import read_config
from fairseq_wlm.runtime.listening import whisper
from fairseq_wlm.runtime.stored.export import write_json
from fairseq_wlm.text.words import UNKNOWN_LANGUAGE


def read_settings(name: str, language: str) -> dict[str, Any]:
    """All but the weights. It is quick, so a wrong name or language is refused before training."""
    from transformers import GenerationConfig, WhisperProcessor
    from transformers.convert_slow_tokenizer import bytes_to_unicode

    config = read_config(name)
    if config.get("model_type") != "whisper":
        raise WlmError(f"{name} is not a Whisper. Name one, such as openai/whisper-base.")
    try:
        processor = WhisperProcessor.from_pretrained(name)
        generation = GenerationConfig.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise _incomplete(name, error) from error
    ids: Mapping[str, int] = processor.tokenizer.get_vocab()
    byte_of = {character: byte for byte, character in bytes_to_unicode().items()}
    end = ids["<|endoftext|>"]
    tokens = processor.tokenizer.convert_ids_to_tokens(range(end))
    is_multilingual = getattr(generation, "is_multilingual", True)
    return {
        "pieces": [base64.b64encode(bytes(map(byte_of.__getitem__, e))).decode() for e in tokens],
        "prompt": [ids[each] for each in _prompt(name, language, ids, is_multilingual)],
        "end": end,
        "suppressed": generation.suppress_tokens or [],
        "suppressed_first": generation.begin_suppress_tokens or [],
        "positions": config["max_target_positions"],
        "mel_filters": processor.feature_extractor.mel_filters.round(9).tolist(),
    }


def write_whisper(folder: Path, name: str, language: str, is_int8: bool = True) -> None:
    import torch
    from transformers import WhisperForConditionalGeneration
    from transformers.utils.logging import disable_progress_bar

    write_json(folder / whisper.SETTINGS, read_settings(name, language))
    disable_progress_bar()
    try:
        model = WhisperForConditionalGeneration.from_pretrained(name, dtype=torch.float32)
    except (OSError, ValueError, SafetensorError) as error:
        raise _incomplete(name, error) from error
    weights = {key: each.numpy() for key, each in model.model.state_dict().items()}
    write_encoder(folder / whisper.ENCODER_GRAPH, weights, model.config, is_int8)
    write_decoder(folder / whisper.DECODER_GRAPH, weights, model.config, is_int8)


def _prompt(name: str, language: str, ids: Mapping[str, int], is_multilingual: bool) -> list[str]:
    code = whisper.whisper_code(language)
    if language == UNKNOWN_LANGUAGE:
        raise WlmError("a recogniser must be told the examples' language. Give --language.")
    task = [f"<|{code}|>", "<|transcribe|>"] if is_multilingual else []
    if not (task[0] in ids if is_multilingual else code == "en"):
        raise WlmError(f"{name} does not know the language {language}. Name another.")
    return ["<|startoftranscript|>", *task, "<|notimestamps|>"]


def _incomplete(name: str, error: Exception) -> WlmError:
    cause = str(error).partition(". ")[0][:200]
    return WlmError(f"cannot load all of {name} ({cause}). Get it again.")
