import json
import shutil

import pytest
import torch
from seqeval.metrics import f1_score

import fairseq_wlm
from support import SHARED, needs_shared, read_checkpoint, refusal, run, write_files

TEST = "corpus/labelled/test"


def test_evaluate_score_seqeval_and_python_agree(here):
    scores = run(f"wlm evaluate nlu.pt {TEST} --json", here, fresh=True).json()
    predicted = run(f"wlm predict nlu.pt {TEST}/seq.in", here)
    (here / "predicted.jsonl").write_text(predicted.stdout)
    assert run(f"wlm score {TEST} predicted.jsonl --json", here).json() == scores
    assert run("wlm evaluate nlu.pt labels --json", here).json() == scores
    assert f"{scores['slot_f1']:.2f}" in run(f"wlm evaluate nlu.pt {TEST}", here).stdout

    gold = [line.split() for line in (here / TEST / "seq.out").read_text().splitlines()]
    tags = [record["tags"] for record in predicted.json_lines()]
    assert scores["slot_f1"] == pytest.approx(100 * f1_score(gold, tags))
    assert 30 < scores["slot_f1"] < 100

    model = fairseq_wlm.load(here / "nlu.pt")
    assert model.evaluate(here / TEST) == scores
    assert (
        model.predict((here / TEST / "seq.in").read_text().splitlines()) == predicted.json_lines()
    )


def test_predict_answers_every_line_in_order(here):
    lines = ["Play  some JAZZ ", "", "play some jazz " * 400, "<mask> </s> \u200b 東京", "x" * 3000]
    lines += ["wake me up at noon"] * 2048
    records = run("wlm predict nlu.pt", here, "\n".join(lines)).json_lines()
    assert [record["text"] for record in records] == lines
    for record in records:
        assert list(record)[:6] == ["text", "intent", "confidence", "words", "tags", "slots"]
        assert record["words"] == record["text"].replace("東京", "東 京").split()
        assert len(record["tags"]) == len(record["words"])
        assert 1 / 7 <= record["confidence"] <= 1
    assert records[0]["intent"] == "play_music"
    (slot,) = records[0]["slots"]
    assert slot.items() >= {"name": "genre", "value": "JAZZ", "start": 11, "end": 15}.items()
    alone = fairseq_wlm.load(here / "nlu.pt").predict(lines[0])
    assert alone["confidence"] == pytest.approx(records[0]["confidence"])
    assert (alone["intent"], alone["tags"]) == (records[0]["intent"], records[0]["tags"])


def test_unsure_intents_are_rejected_and_count_as_wrong(here):
    sure = run(f"wlm predict nlu.pt {TEST}/seq.in", here).json_lines()
    threshold = sorted(record["confidence"] for record in sure)[100]
    result = run(f"wlm predict nlu.pt {TEST}/seq.in --reject-below {threshold}", here)
    for before, after in zip(sure, result.json_lines(), strict=True):
        decided = {key: after[key] for key in ("decision", "doubts")}
        rejected = {"intent": None} if before["confidence"] < threshold else {}
        requests = [each | rejected | decided for each in before["requests"]]
        assert after == before | rejected | decided | {"requests": requests}
        if abs(after["request_confidence"] - threshold) > 1e-4:  # It is rounded.
            assert (after["decision"] == "act") == (after["request_confidence"] > threshold)
    rejected = run(f"wlm predict nlu.pt {TEST}/seq.in --reject-below 1", here).stdout
    assert run(f"wlm score {TEST} - --json", here, rejected).json()["intent_accuracy"] == 0


def test_fill_offers_pieces_and_marks_insertions(here):
    run(
        "wlm train pretrain task.data=text checkpoint.finetune_from_model=lm.pt model.dropout=0 "
        "checkpoint.save_dir=out optimization.max_update=200 optimization.lr=2e-3 "
        "lr_scheduler.warmup_updates=20 dataset.max_tokens=1024 task.warp_rate=0.5 "
        "task.mask_share=0.1 task.insert_share=0.3 task.keep_share=0.6 task.rand_share=0 "
        "task.drop_share=0 dataset.validate_interval=99 checkpoint.save_interval=99",
        here,
    )
    command = ["wlm", "fill", "out/checkpoint_last.pt", "turn the kitchen train lights <mask>"]
    filling = run([*command, "--json"], here).json()
    assert [(each["word"], each["start"]) for each in filling["insertions"]] == [("train", 17)]
    probabilities = [each["probability"] for each in filling["masks"][0]["candidates"]]
    assert len(probabilities) == 5
    assert probabilities == sorted(probabilities, reverse=True)
    assert run(command, here).stdout.startswith("turn the kitchen [+train+] lights <mask>\n")


def test_checkpoints_work_when_moved_and_their_data_is_gone(here):
    shutil.copytree(here / "labels", here / "old" / "data")
    options = "task.data=data checkpoint.save_dir=out optimization.max_update=1"
    for recipe in ("pretrain", "finetune"):
        run(f"wlm train {recipe} {options}", here / "old")
        expected = run(f"wlm evaluate old/out/checkpoint_last.pt {TEST} --json", here).json()
        (here / "old" / "out" / "checkpoint_last.pt").rename(here / f"{recipe}.pt")
        (here / f"{recipe}.json").write_text(json.dumps(expected))
    shutil.rmtree(here / "old")
    for recipe in ("pretrain", "finetune"):
        expected = json.loads((here / f"{recipe}.json").read_text())
        assert fairseq_wlm.load(here / f"{recipe}.pt").evaluate(here / TEST) == expected


def test_a_language_model_is_scored_with_masks_and_then_with_its_own_warps(here):
    scores = run("wlm evaluate lm.pt corpus/text.txt --json", here).json()
    splits = json.loads((here / "text" / "manifest.json").read_text())["splits"]
    pieces = sum(split["pieces"] for split in splits.values())
    assert scores["labels"] == pytest.approx(0.15 * pieces, rel=0.02)
    operations = scores["objective"]["operations"]
    assert list(operations) == ["MASK", "KEEP", "RAND", "INSERT", "DROP"]
    assert scores["perplexity"] == pytest.approx(operations["MASK"]["perplexity"], rel=0.15)
    assert f"{scores['perplexity']:.2f}" in run("wlm evaluate lm.pt corpus/text.txt", here).stdout


def test_text_that_the_vocabulary_cannot_spell_gets_a_warning(here):
    write_files(here / "greek", seq_in="παίξε λίγη τζαζ\n" * 30, label="play_music\n" * 30)
    for checkpoint in ("lm.pt", "nlu.pt"):
        assert "are <unk>" in run(f"wlm evaluate {checkpoint} greek", here).stderr


def test_a_model_that_guesses_has_the_perplexity_of_its_vocabulary(here):
    model = fairseq_wlm.load(here / "lm.pt")
    for weight in model.model.parameters():
        torch.nn.init.zeros_(weight)
    assert model.evaluate(here / "text")["perplexity"] == pytest.approx(300, rel=1e-4)


@needs_shared
def test_score_gives_conllevals_own_result(tmp_path):
    text = (SHARED / "conlleval" / "output.txt").read_text()
    sentences = [
        [row.split() for row in block.splitlines()] for block in text.strip().split("\n\n")
    ]
    words, _, gold, predicted = (
        "".join(" ".join(row[column] for row in rows) + "\n" for rows in sentences)
        for column in range(4)
    )
    write_files(tmp_path / "gold", seq_in=words, seq_out=gold)
    write_files(tmp_path / "predicted", seq_in=words, seq_out=predicted)
    assert round(run("wlm score gold predicted --json", tmp_path).json()["slot_f1"], 2) == 74.35


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict lm.pt", "is a language model"),
        ("fill nlu.pt <mask>", "is fine-tuned"),
        ("predict nlu.pt corpus/text.txt --reject-below 50", "from 0 to 1"),
        ("predict missing.pt", "does not exist"),
        ("predict cut.pt", "cut short"),
        ("predict nlu.pt bad.txt", "bad.txt, line 2"),
        ("predict nlu.pt --device abacus", "not available"),
        ("evaluate nlu.pt corpus/labelled", "one of its splits"),
        ("evaluate nlu.pt corpus/text.txt", "line 1: not labelled utterances"),
        (f"score {TEST} corpus/labelled/dev", "has 140 utterances and"),
        ("score gold other", "other, utterance 1: the words are 'b'"),
    ],
)
def test_bad_input_gets_one_message(here, command, message):
    (here / "cut.pt").write_bytes((here / "nlu.pt").read_bytes()[:99_999])
    (here / "bad.txt").write_bytes(b"\xef\xbb\xbffine\n\xff\n")
    write_files(here / "gold", seq_in="a\n", label="x\n")
    write_files(here / "other", seq_in="b\n", label="x\n")
    assert message in refusal(f"wlm {command}", here)


def test_a_newer_format_is_refused_by_name(here):
    contents = torch.load(here / "nlu.pt")
    contents["task_state"]["format_version"] = 99
    torch.save(contents, here / "newer.pt")
    assert read_checkpoint(here / "nlu.pt")["task_state"]["format_version"] == 2
    assert "newer.pt has format version 99" in refusal("wlm predict newer.pt", here)
