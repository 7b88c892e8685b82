"""Module paths of earlier releases, which go on resolving to today's modules."""

import sys
from abc import ABC
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

from fairseq_wlm.text.transcript import Transcript

# Each old path, with the modules that now hold its names. One with none was a package.
MOVED = {
    "compat.faults": "launch.faults",
    "compat.hydra_train": "launch.hydra_train",
    "compat.launch": "launch.launching",
    "compat.memory": "launch.memory",
    "compat.preflight": "launch.preflight",
    "demo": "",
    "demo.corpus": "workflows.demo.corpus",
    "demo.run": "workflows.demo.run",
    "experiments": "",
    "experiments.cells": "workflows.experiments.cells",
    "experiments.plan": "workflows.experiments.plan",
    "experiments.plots": "reports.plots",
    "experiments.report": "reports.report",
    "experiments.results": "workflows.experiments.results",
    "experiments.run": "workflows.experiments.run",
    "experiments.runner": "workflows.experiments.runner",
    "experiments.settings": "workflows.experiments.settings",
    "experiments.tables": "reports.tables",
    "formats.annotated": "",
    "formats.annotated.bos_eos": "formats.labelled.bos_eos",
    "formats.annotated.collector": "formats.labelled.collector",
    "formats.annotated.columns": "formats.labelled.records",
    "formats.annotated.conll": "formats.labelled.conll",
    "formats.annotated.entities": "formats.labelled.entities",
    "formats.annotated.markup": "formats.labelled.markup",
    "formats.annotated.rasa": "formats.labelled.rasa",
    "formats.annotated.records": "formats.labelled.records",
    "formats.annotated.sentences": "formats.labelled.sentences",
    "formats.arpa": "formats.stored.arpa",
    "formats.document": "formats.corpus.document",
    "formats.mediawiki": "formats.corpus.mediawiki",
    "formats.nbest": "formats.transcripts.records",
    "formats.noise_profile": "formats.stored.noise_profile",
    "formats.pairing": "formats.transcripts.pairing",
    "formats.phrase_table": "formats.stored.phrase_table",
    "formats.predictions": "runtime.predictions",
    "formats.prepared": "formats.stored.prepared",
    "formats.seq_folder": "formats.labelled.seq_folder",
    "formats.sighan": "formats.transcripts.sighan",
    "formats.source": "formats.labelled.source",
    "formats.split_paths": "formats.labelled.split_paths",
    "formats.text_pairs": "formats.transcripts.text_pairs",
    "formats.version": "formats.stored.version",
    "formats.whisper": "formats.transcripts.records",
    "formats.wikiextractor": "formats.corpus.wikiextractor",
    "formats.wikitext": "formats.corpus.wikitext",
    "inference.windows": "runtime.windows",
    "metrics.sentences": "metrics.labeling",
    "models.rounds": "runtime.rounds",
    "text.confusion_warper": "warping.confusion",
    "text.corrections": "correction.labels text.batching",
    "text.draft": "correction.draft",
    "text.edits": "correction.edits text.transcript moved",
    "text.grained_warper": "warping.grained",
    "text.holding_out": "preprocess.holding_out",
    "text.kneser_ney": "ngram.kneser_ney",
    "text.long_pairs": "runtime.windows",
    "text.misheard_warper": "warping.misheard",
    "text.ngrams": "ngram.model",
    "text.noise_profile": "recogniser.noise_profile",
    "text.phrase_table": "correction.phrase_table",
    "text.recogniser": "recogniser.simulated",
    "text.row_random": "warping.row_random",
    "text.sound_alikes": "recogniser.sound_alikes",
    "text.spoken_forms": "recogniser.spoken_forms",
    "text.units": "correction.reading text.words",
    "text.warp_rates": "warping.rates",
    "text.warper": "warping.warper",
    "text.word_warp": "warping.words",
}


class TextPair(ABC):  # noqa: B024
    """The earlier name and arguments of `Transcript`."""

    def __new__(cls, hypotheses: Sequence[str], correct: str) -> Transcript:  # type: ignore[misc]
        return Transcript(tuple(hypotheses), correct)


TextPair.register(Transcript)


class _MovedModules:
    """An import finder and loader. It comes last, so it is asked only for what no file supplies."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        if package != __package__ or old not in MOVED:
            return None
        return ModuleSpec(name, self, is_package=not MOVED[old])  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__.partition(".")[2]
        homes = [import_module(f"{__package__}.{new}") for new in MOVED[old].split()]
        if len(homes) == 1:
            sys.modules[module.__name__] = homes[0]  # So that setting an attribute takes effect.
        for home in homes:
            vars(module).update({k: v for k, v in vars(home).items() if not k.startswith("__")})


sys.meta_path.append(_MovedModules())
