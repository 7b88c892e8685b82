"""Run the real commands one after another, showing each as a user would type it."""

import json
import re
from pathlib import Path

from fairseq_wlm.formats.output import staged_folder
from fairseq_wlm.workflows.demo.corpus import write_corpus
from fairseq_wlm.workflows.shell import Shell

_EXAMPLES = "examples.txt"
_FOLDERS = ("corpus", "text", "labels", "pretrained", "finetuned", "robust", "heard")
_OWN_FILES = (_EXAMPLES, *(f"{folder}/*" for folder in _FOLDERS))
_REQUESTS = """\
book a train from glasgow to new york next saturday
um wake me up at half past nine please
could you make the living room lights pale yellow
"""
_VALIDATION = re.compile(r"\[valid\].* (epoch \d+) .*?subset \| (.*?) \| (?:mask_ppl|wps)")


def run_demo(out: Path, overwrite: bool = False) -> None:
    with (
        staged_folder(out, overwrite, _OWN_FILES) as folder,
        # So small a model gains little from threads, which contend on a busy machine.
        Shell(folder, {"OMP_NUM_THREADS": "1"}) as wlm,
    ):
        write_corpus(folder / "corpus")
        (folder / _EXAMPLES).write_text(_REQUESTS, encoding="utf-8")
        wlm.explain("This small corpus is model-written, from patterns. First, what a warp is:")
        wlm.run(f"warp {_EXAMPLES} --warp-rate 0.4 --seed 4")

        wlm.explain("Learn a vocabulary, and binarize the text and the labelled utterances.")
        wlm.run("prepare-text corpus/text.txt --vocab-size 600 --out text")
        wlm.run("prepare-labels corpus/labelled --tokenizer text --out labels")

        wlm.explain("Pre-train a warped language model.")
        wlm.run(
            "train pretrain task.data=text model=tiny warp=wlm checkpoint.save_dir=pretrained "
            "optimization.max_update=500 dataset.max_tokens=2048",
            _validation_only,
        )
        wlm.run("evaluate pretrained/checkpoint_best.pt text")

        wlm.explain("Fine-tune it for intents and slots.")
        wlm.run(
            "train finetune task.data=labels checkpoint.save_dir=finetuned "
            "checkpoint.finetune_from_model=pretrained/checkpoint_best.pt "
            "optimization.max_epoch=12 dataset.validate_interval=4",
            _validation_only,
        )
        wlm.explain("Score it on phrasings that it has not seen, and try it.")
        wlm.run("evaluate finetuned/checkpoint_best.pt corpus/labelled/test")
        wlm.run(f"predict finetuned/checkpoint_best.pt {_EXAMPLES}", _prediction_in_short)

        wlm.explain(
            "Now the test as a recogniser might hear it. This noise is simulated, by the code that "
            "robust training uses, so it flatters that training."
        )
        test = "corpus/labelled/test"
        wlm.run(f"align {test} {test}/hyp.txt --out heard --show 2 --top 0")
        wlm.run(
            "train finetune_robust task.data=labels checkpoint.save_dir=robust "
            "checkpoint.finetune_from_model=pretrained/checkpoint_best.pt "
            "optimization.max_epoch=12 dataset.validate_interval=4",
            _validation_only,
        )
        for name, model in (("Plain", "finetuned"), ("Robust", "robust")):
            wlm.explain(f"{name} fine-tuning, on the simulated noise:")
            wlm.run(f"evaluate {model}/checkpoint_best.pt heard --reference {test}")
    wlm.explain(f"Everything is in {out}, where these commands were run.")


def _validation_only(line: str) -> str | None:
    match = _VALIDATION.search(line)
    return match and f"{match[1]} | {match[2]}"


def _prediction_in_short(line: str) -> str:
    prediction = json.loads(line)
    slots = ", ".join(f"{slot['name']}: {slot['value']}" for slot in prediction["slots"])
    return (
        f"{prediction['text']}\n  {prediction['intent']} ({prediction['confidence']:.2f})  {slots}"
    )
