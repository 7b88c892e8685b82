"""Contenders that label raw text: in batches, and one utterance at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from benchmarks.race import Tick


def our_predictions(model: Path, texts: Sequence[str], tick: Tick) -> None:
    """On every core: a checkpoint by torch's threads, and an export by workers."""
    from fairseq_wlm.inference.loading import load_labeler

    labeler = load_labeler(model)
    while True:
        tick(len(list(labeler.stream(texts, workers=0 if labeler.can_fork else 1))))


def pipeline_predictions(export: Path, texts: Sequence[str], tick: Tick) -> None:
    """It gives tags only, where we also give the intent and the slots."""
    from transformers import pipeline

    tagger = pipeline("token-classification", str(export / "slots"), batch_size=32, device="cpu")
    while True:
        tick(len(tagger(list(texts))))


def our_requests(export: Path, texts: Sequence[str], tick: Tick) -> None:
    from fairseq_wlm.inference.loading import load_labeler

    _one_by_one(load_labeler(export).predict, texts, tick)


def bare_graph(export: Path, texts: Sequence[str], tick: Tick) -> None:
    """The call to onnxruntime alone, on the same ids."""
    import numpy as np

    from fairseq_wlm.inference.loading import load_labeler
    from fairseq_wlm.text.vocabulary import BOS, EOS

    labeler = load_labeler(export)
    words = (labeler.normalization.apply(labeler.splitter(text)).tokens for text in texts)
    pieces = (chain(*labeler.vocabulary.encode_words(each)) for each in words)
    graph: Any = labeler.tagger.backend
    inputs = [graph.inputs(np.array([[BOS, *each, EOS]])) for each in pieces]
    _one_by_one(partial(graph.session.run, None), inputs, tick)


def two_pipelines(encoder: str, export: Path, texts: Sequence[str], tick: Tick) -> None:
    """The classifier's head is untrained, which takes it no longer. They resolve no values."""
    from transformers import pipeline

    classifier = pipeline("text-classification", encoder, device="cpu")
    tagger = pipeline("token-classification", str(export / "slots"), device="cpu")
    _one_by_one(lambda text: (classifier(text), tagger(text)), texts, tick)


def _one_by_one(label: Callable[[Any], Any], inputs: Sequence[Any], tick: Tick) -> None:
    while True:
        for each in inputs:
            label(each)
        tick(len(inputs))
