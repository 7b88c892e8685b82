"""Module paths of earlier releases, which go on resolving to today's modules."""

import sys
from abc import ABC
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

from fairseq_wlm.text.transcript import Transcript

# (From, to): the modules that moved, as `old=new` if renamed. One that was split is listed twice.
_MOVES = {
    ("compat", "launch"): "faults hydra_train launch=launching memory preflight",
    ("demo", "workflows.demo"): "corpus run",
    ("experiments", "reports"): "plots report tables",
    ("experiments", "workflows.experiments"): "cells plan results run runner settings",
    ("formats", "formats.corpus"): "document mediawiki wikiextractor wikitext",
    ("formats", "formats.labelled"): "seq_folder source split_paths",
    ("formats", "formats.stored"): "arpa noise_profile phrase_table prepared",
    (
        "formats",
        "formats.transcripts",
    ): "nbest=records pairing sighan text_pairs whisper=recognisers",
    ("formats", "runtime"): "predictions version",
    ("formats.annotated", "formats.labelled"): "bos_eos collector columns=records conll entities "
    "markup rasa records sentences",
    ("inference", "runtime"): "windows",
    ("metrics", "metrics"): "sentences=labeling",
    ("models", "runtime"): "rounds",
    ("optim", "tasks"): "learning_rate=run_options",
    ("text", ""): "edits=moved",
    ("text", "correction"): "corrections=labels draft edits phrase_table units=reading",
    ("text", "ngram"): "kneser_ney ngrams=model",
    ("text", "preprocess"): "holding_out",
    ("text", "recogniser"): "noise_profile recogniser=simulated sound_alikes",
    ("text", "runtime"): "long_pairs=windows",
    ("text", "text"): "corrections=batching edits=transcript units=words",
    ("text", "values"): "spoken_forms",
    ("text", "warping"): "confusion_warper=confusion grained_warper=grained row_random warper "
    "misheard_warper=misheard warp_rates=rates word_warp=words",
}
MOVED: dict[str, list[str]] = {old: [] for old, _ in _MOVES}  # A package has no modules listed.
for (_old, _new), _names in _MOVES.items():
    for _name in (each.split("=") for each in _names.split()):
        MOVED.setdefault(f"{_old}.{_name[0]}", []).append(f"{_new}.{_name[-1]}".lstrip("."))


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
        homes = [import_module(f"{__package__}.{new}") for new in MOVED[old]]
        if len(homes) == 1:
            sys.modules[module.__name__] = homes[0]  # So that setting an attribute takes effect.
        for home in homes:
            vars(module).update({k: v for k, v in vars(home).items() if not k.startswith("__")})


sys.meta_path.append(_MovedModules())
