import json
import subprocess
import sys

import pytest
from transformers import AutoTokenizer

import fairseq_wlm
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import STANDS_ALONE
from hugging_face import DEPLOYED, varied_sentences
from support import assert_same_weights, refusal, run, write_files

START = "checkpoint.finetune_from_model=pretrained/checkpoint_best.pt"
TEST = "corpus/labelled/test"


@pytest.fixture(scope="module")
def robust(project):
    """The steps that docs/recogniser-errors.md begins with."""
    train = "corpus/labelled/train"
    run(f"wlm align {train} {train}/hyp.txt --normalize --out train-asr --profile n.json", project)
    run(
        f"wlm prepare-labels --train {train} --train train-asr --valid corpus/labelled/dev "
        "--normalize-numbers --tokenizer text --out both",
        project,
    )
    run(
        f"wlm train finetune_robust task.data=both task.noise_profile=n.json {START} "
        "checkpoint.save_dir=robust optimization.max_epoch=4 optimization.lr=3e-3",
        project,
    )
    return project / "robust" / "checkpoint_best.pt"


def test_robust_training_beats_plain_on_noise(here, project, robust):
    assert len(read_utterances(project / "both", "train")) == 1400
    run(f"wlm align {TEST} {TEST}/hyp.txt --out heard", here)
    plain, better = (
        run(f"wlm evaluate {model} heard --reference {TEST} --json", here).json()
        for model in ("nlu.pt", robust)
    )
    assert better["slot_f1"] > plain["slot_f1"] + 3
    assert better["slot_value_f1"] < better["slot_f1"]
    assert "aligned with" in refusal(
        "wlm evaluate nlu.pt heard --reference corpus/labelled/dev", here
    )


def test_a_prepared_folder_gives_each_flag_its_own_split(here):
    run("wlm prepare-labels --train labels --valid labels --tokenizer text --out again", here)
    for split in ("train", "valid"):
        assert read_utterances(here / "again", split) == read_utterances(here / "labels", split)


def test_a_misheard_value_costs_slot_value_f1_alone(tmp_path):
    tags = "O B-city O B-city\n"
    write_files(tmp_path / "said", seq_in="from Rome to boston\n", seq_out=tags)
    write_files(tmp_path / "heard", seq_in="from rome to austin\n", seq_out=tags)
    scores = run("wlm score heard heard --reference said --json", tmp_path).json()
    assert (scores["slot_f1"], scores["slot_value_f1"]) == (100, 50)


def test_slot_values_are_compared_in_their_language(tmp_path):
    write_files(tmp_path / "said", seq_in="um zwanzig euro\n", seq_out="O B-sum I-sum\n")
    write_files(tmp_path / "heard", seq_in="Um 20€.\n", seq_out="O B-sum\n")
    command = "wlm score heard heard --reference said --json --language"
    scores = [run(f"{command} {code}", tmp_path).json()["slot_value_f1"] for code in ("de", "en")]
    assert scores == [100, 0]


def test_score_and_evaluate_give_one_answer(here, robust):
    run(f"wlm convert {TEST} --out styled", here)
    lines = (here / "styled/seq.in").read_text().title().replace("\n", ".\n")
    write_files(here / "styled", seq_in=lines.replace(" Ten ", " 10 "))
    assert " Ten " in lines
    for model in ("nlu.pt", robust):
        predicted = run(f"wlm predict {model} styled/seq.in", here).stdout
        write_files(here, predicted_jsonl=predicted)
        scored = run(f"wlm score styled predicted.jsonl --reference {TEST} --json", here).json()
        assert scored == run(f"wlm evaluate {model} styled --reference {TEST} --json", here).json()
    assert scored["slot_value_f1"] >= scored["slot_f1"] > 50


def test_a_checkpoint_remembers_to_normalize(here, robust):
    text = 'Set a timer - for "10 Minutes".'
    (styled,) = run(f"wlm predict {robust}", here, stdin=text).json_lines()
    plain = fairseq_wlm.load(robust).predict("set a timer for ten minutes")
    assert (styled["words"], len(styled["tags"])) == (text.split(), 7)
    assert styled["confidence"] == pytest.approx(plain["confidence"])
    assert [slot["value"] for slot in plain["slots"]] == ["ten minutes"]
    assert [text[slot["start"] : slot["end"]] for slot in styled["slots"]] == ["10 Minutes"]

    files = {
        name: (here / TEST / name.replace("_", ".")).read_text()
        for name in ("seq_in", "seq_out", "label")
    }
    write_files(here / "styled", **files | {"seq_in": files["seq_in"].title().replace("\n", ".\n")})
    scores = [
        run(f"wlm evaluate {robust} {split} --reference {split} --json", here).json()
        for split in (TEST, "styled")
    ]
    assert scores[0] == scores[1]


def test_exports_normalize_too(here, robust):
    labeler = fairseq_wlm.load(robust)
    lines = [*varied_sentences(), "7:30 is the 21st - ΟΔΟΣ.", '"Play some Jazz!"', "..."]
    # Said aloud, this is 3.141 million, which is beyond the stated limits of an export.
    lines = [line for line in lines if "3.14 1,000,000" not in line]
    lines = [line for line in lines if not STANDS_ALONE.search(line)]  # See test_languages.py.
    normalized = [" ".join(labeler.normalization.apply(line.split()).tokens) for line in lines]
    exported = run(f"wlm export-hf {robust} --out out", here)
    for said in (exported.stdout + exported.stderr, (here / "out/README.md").read_text()):
        assert 'Normalization("numbers:en").apply' in said
    tokenizer = AutoTokenizer.from_pretrained(here / "out" / "slots")
    theirs = tokenizer(lines, add_special_tokens=False)["input_ids"]
    assert theirs == labeler.vocabulary.encode_lines(normalized)

    run(f"wlm export-onnx {robust} --out my-model", here)
    labels = json.loads((here / "my-model/labels.json").read_text())
    assert labels["normalization_name"] == "numbers:en"
    deployed = subprocess.check_output(
        [sys.executable, "-c", DEPLOYED], input="\n".join(lines), cwd=here, text=True
    )
    found = [(each["intent"], each["tags"]) for each in json.loads(deployed.splitlines()[-1])]
    given = [Utterance(tuple(text.split())) for text in normalized]
    ours = [each.labelled for each in labeler.tagger.tag(given, Normalization.NONE)]
    assert found == [(each.intent, list(each.tags)) for each in ours]


@pytest.mark.parametrize(
    "job",
    [
        "finetune_robust task.data=labels dataset.batch_size=200 lr_scheduler.total_updates=6",
        "pretrain task.data=text warp=asr dataset.max_tokens=256",
    ],
)
def test_noise_is_the_same_after_resuming_and_with_workers(here, job):
    train = f"wlm train {job} checkpoint.save_interval_updates=100"
    run(f"{train} optimization.max_update=6 checkpoint.save_dir=whole", here)
    for updates in (3, 6):
        options = f"optimization.max_update={updates} dataset.num_workers=1"
        run(f"{train} {options} checkpoint.save_dir=parts", here)
    assert_same_weights(here / "whole/checkpoint_last.pt", here / "parts/checkpoint_last.pt")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("finetune_robust task.data=labels task.noise_profile=absent.json", "absent.json"),
        ("finetune_robust task.data=labels task.noise_profile=text/manifest.json", "not a noise"),
        ("finetune_robust task.data=labels task.noise_features=loud", "Choose from sounds"),
        ("finetune task.data=labels task.noise_profile=n.json", "noise is 0"),
        ("pretrain task.data=text task.noise=1", "as warp=asr does"),
    ],
)
def test_bad_noise_options_are_refused(here, arguments, message):
    assert message in refusal(f"wlm train {arguments} checkpoint.save_dir=out", here)
