"""A student, by `wlm shrink` and the `distil` recipe, and by `wlm fit --small`."""

import json
import shutil

import pytest
import torch

import fairseq_wlm
from fairseq_wlm.extensions.distillation.criterion import similarity_distance
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from support import read_checkpoint, refusal, run

DISTIL = (
    "fairseq-train {} --user-dir fairseq_wlm --task sentence_labeling --criterion distillation "
    "--arch wlm --optimizer adam --batch-size 32"
)


def test_a_student_with_other_pieces_follows_its_teacher_against_the_labels(here):
    """The intents of its training data are swapped, so only the teacher can have taught it."""
    shutil.copytree(here / "corpus/labelled", here / "swapped")
    intents = (labels := here / "swapped/train/label").read_text().split()
    labels.write_text("\n".join(intents[1:] + intents[:1]) + "\n")
    run("wlm prepare-text corpus/text.txt --vocab-size 120 --out pieces", here)
    run("wlm prepare-labels swapped --tokenizer pieces --out data", here)
    command = DISTIL.format("data")
    run(f"{command} --teacher nlu.pt --teacher-weight 20 --max-update 150 --num-workers 0", here)
    student, teacher = (
        fairseq_wlm.load(here / e) for e in ("checkpoints/checkpoint_last.pt", "nlu.pt")
    )
    texts = [each.text for each in read_utterances(here / "swapped/train")[:300]]
    pairs = zip(student.predict(texts), teacher.predict(texts), strict=True)
    assert sum(one["intent"] == other["intent"] for one, other in pairs) > 0.9 * len(texts)
    assert len(student.vocabulary) < len(teacher.vocabulary) / 2
    saved = read_checkpoint(here / "checkpoints/checkpoint_last.pt")
    assert not saved.get("criterion") and saved["model"].keys() == student.model.state_dict().keys()


def test_a_teacher_that_cannot_teach_is_refused(here):
    assert "Fine-tune it first" in refusal("wlm shrink lm.pt --data labels --out student.pt", here)
    run("wlm shrink nlu.pt --data labels --layers 1 --heads 1 --out student.pt", here)
    run("wlm prepare-labels corpus/labelled --tokenizer student.pt --normalize --out data", here)
    command = f"{DISTIL.format('data')} --finetune-from-model student.pt --max-update 1"
    assert "no teacher was given" in refusal(command, here)
    assert "other normalization than this data" in refusal(f"{command} --teacher nlu.pt", here)
    assert "Add --small" in refusal("wlm fit corpus/labelled teacher.task.noise=0 --out o", here)


def test_fit_small_exports_a_student_that_was_calibrated_on_what_its_teacher_had_not_seen(here):
    lengths = "teacher.optimization.max_update=6 optimization.max_update=60"
    command = f"wlm fit corpus/labelled/train --encoder nlu.pt --small {lengths} --out bot"
    mistyped = run(f"{command} optimization.max_updates=9", here, check=False)
    assert mistyped.code and "max_updates" in mistyped.stderr
    assert "wlm train finetune_robust" not in run(command, here).stdout  # The teacher is kept.
    record, of_teacher = (
        json.loads((here / folder / "fit.json").read_text()) for folder in ("bot", "bot/teacher")
    )
    runs = ("training", "finishing")
    assert [record[each]["criterion.teacher"] for each in runs] == [
        "teacher/training/checkpoint_best.pt",
        "teacher/checkpoint.pt",
    ]
    for own, total in ((record, 60), (of_teacher, 6)):
        assert sum(own[each]["optimization.max_update"] for each in runs) == total
    own, teachers = (PreparedFolder(here / each / "data") for each in ("bot", "bot/teacher"))
    assert [e.utterance for e in own.labelled_rows("valid")] == [
        e.utterance for e in teachers.labelled_rows("valid")
    ]
    pipeline = json.loads((here / "bot/model/pipeline.json").read_text())
    assert pipeline["labeler"]["precision"] == "int8"
    scores = fairseq_wlm.load(here / "bot").evaluate(here / "corpus/labelled/dev")
    assert scores["intent_accuracy"] > 70
    shutil.rmtree(here / "bot/teacher")
    assert "wlm train" not in run(command, here).stdout
    assert "--small" in refusal(command.replace(f"--small {lengths}", ""), here)


def test_the_similarity_loss_ignores_width_scale_and_rotation():
    torch.manual_seed(0)
    narrow, other = torch.randn(2, 6, 4)
    wide = 3 * narrow @ torch.linalg.qr(torch.randn(9, 4)).Q.T
    assert similarity_distance([narrow, wide]).item() == pytest.approx(0, abs=1e-9)
    assert similarity_distance([other, wide]) > 0.1
