import json
import re
import shutil
import signal
import subprocess
import time
from dataclasses import replace

import pytest

import fairseq_wlm
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.runtime.decoding.weights import default_weights
from support import (
    BIN,
    assert_same_answers,
    assert_same_weights,
    contents,
    read_checkpoint,
    refusal,
    run,
    write_files,
)

FIT = "wlm fit corpus/labelled --encoder {} optimization.max_epoch=4 --out"
STRANGERS = [
    "who painted the mona lisa",
    "my printer is jammed again",
    "how many moons does jupiter have",
    "transfer fifty dollars to my savings account",
    "is a tomato a fruit or a vegetable",
    "i would like to return these shoes",
]
SHOP = """nlu:
- intent: track_order
  examples: |
    - where is my package
    - has my order shipped yet
    - when will the delivery arrive
    - i am still waiting for my shipment
    - track my delivery
- intent: refund
  examples: |
    - i want my money back
    - please reimburse me
    - how do i get a refund
    - give me back what i paid
    - refund my purchase
- intent: openingHours
  examples: |
    - when do you open
    - what time do you close
    - is the shop open on sunday
    - how late are you open tonight
    - what are your hours
- intent: order_drink
  examples: |
    - could you make me a [latte](drink) to take away
    - i would like to have an [espresso](drink) right now
    - can i get a nice [mocha](drink) from you please
    - please bring me a cup of [green tea](drink)
    - i think i will have a [latte](drink) this morning
"""


def kill_once_saved(command, folder):
    """Run a `fit` into `out`, and kill it as soon as it has saved a checkpoint."""
    with subprocess.Popen([BIN / "wlm", *command.split()[1:]], cwd=folder) as killed:
        while killed.poll() is None and not (folder / "out/training/checkpoint_last.pt").exists():
            time.sleep(0.05)
        killed.kill()
    assert killed.returncode == -signal.SIGKILL
    assert not (folder / "out/model").exists()
    time.sleep(0.5)  # For its training to end with it.


@pytest.fixture(scope="module")
def fitted(project, tiny_bert, tmp_path_factory):
    """A run that was killed in training, and run again."""
    folder = tmp_path_factory.mktemp("fit")
    (folder / "corpus").symlink_to(project / "corpus")
    command = f"{FIT.format(tiny_bert)} out"
    kill_once_saved(command, folder)
    return folder, run(command, folder)


def test_a_killed_run_ends_as_the_command_that_it_shows(fitted):
    folder, resumed = fitted
    assert "prepare-labels" not in resumed.stdout
    assert "Setting the confidence and the scope" in resumed.stdout
    (shown,) = [line for line in resumed.stdout.splitlines() if line.startswith("$ wlm train")]
    run(shown[2:].replace("save_dir=training", "save_dir=../by-hand"), folder / "out")
    assert_same_weights(folder / "by-hand/checkpoint_best.pt", folder / "out/checkpoint.pt")
    assert "last_optimizer_state" not in read_checkpoint(folder / "out/checkpoint.pt")


def test_a_users_own_validation_split_is_never_trained_on(fitted):
    folder, resumed = fitted
    assert "valid_repeats" not in resumed.stdout and not (folder / "out/finishing").exists()


def test_it_ends_with_a_report_and_an_export_of_the_precision_that_validation_allows(fitted):
    folder, resumed = fitted
    said = re.search(
        r"is in (\w+), since .* is ([\d.]+) in int8 and ([\d.]+) in fp32", resumed.stdout
    )
    chosen, scores = said[1], {"int8": float(said[2]), "fp32": float(said[3])}
    assert (chosen == "int8") == (scores["fp32"] - scores["int8"] <= 0.3)
    for model, precision in (("out/model", chosen), ("out/checkpoint.pt", "fp32")):
        found = fairseq_wlm.load(folder / model).evaluate(folder / "out/data", split="valid")
        assert found["request_accuracy"] == pytest.approx(scores[precision], abs=0.005)
    assert "The valid split of data" in (folder / "out/report.html").read_text()


def test_python_goes_on_from_the_command_and_another_precision_trains_nothing(
    fitted, tiny_bert, tmp_path, capfd
):
    folder, _ = fitted
    out = shutil.copytree(folder / "out", tmp_path / "out")
    options = {"encoder": tiny_bert, "options": {"optimization.max_epoch": 4}, "precision": "fp32"}
    model = fairseq_wlm.fit(folder / "corpus/labelled", out, **options)
    shown = capfd.readouterr().out
    assert "is in fp32, as was asked" in shown and "wlm train" not in shown
    lines = ["play some jazz", *STRANGERS]
    assert_same_answers(
        model.predict(lines), fairseq_wlm.load(out / "checkpoint.pt").predict(lines)
    )
    with pytest.raises(fairseq_wlm.WlmError, match="Choose from int8, fp32"):
        fairseq_wlm.fit(folder / "corpus/labelled", out, precision="half")


def test_the_model_says_what_is_out_of_scope(fitted):
    folder, _ = fitted
    scores = run("wlm evaluate out/model corpus/labelled/dev --json", folder).json()
    assert scores["request_accuracy"] > 60
    assert scores.get("rejected_in_scope", 0) < 5
    lines = ["play some jazz", "", "Um...", *STRANGERS]
    known, empty, filler, *others = run(
        "wlm predict out/model", folder, "\n".join(lines)
    ).json_lines()
    assert (known["intent"], known["out_of_scope"]) == ("play_music", False)
    assert empty["out_of_scope"] is filler["out_of_scope"] is True
    rejected = [each for each in others if each["out_of_scope"]]
    assert len(rejected) >= len(STRANGERS) / 3  # The tiny BERT knows little of other topics.
    assert all(each["intent"] and each["request_confidence"] == 0 for each in rejected)
    model = fairseq_wlm.load(folder / "out/model")
    assert not model.predict("um play some jazz")["out_of_scope"]
    model.domain = replace(model.domain, scope=None)  # So that no distance rejects them.
    answers = model.predict(["[Music]", "um (wind blowing)", "[Music] play some jazz"])
    assert [each["out_of_scope"] for each in answers] == [True, True, False]


def test_clincs_file_is_scored_in_and_out_of_scope(fitted):
    folder, _ = fitted
    within = [["play some jazz", "play_music"], ["play some rock", "set_alarm"]]
    beyond = [["um", "oos"], ["", "oos"], ["hmm", "oos"], ["play some jazz", "oos"]]
    splits = {"oos_val": beyond[:1], "val": within[:1], "train": within, "oos_train": beyond[:1]}
    write_files(folder, clinc_json=json.dumps(splits | {"oos_test": beyond, "test": within}))
    scores = run("wlm evaluate out/model clinc.json --json", folder).json()
    assert (scores["in_scope_accuracy"], scores["out_of_scope_recall"]) == (50, 75)
    predicted = run("wlm predict out/model", folder, "".join(f"{t}\n" for t, _ in within + beyond))
    assert run("wlm score clinc.json - --json", folder, predicted.stdout).json() == scores


def test_other_settings_and_other_files_are_never_lost(fitted, tiny_bert):
    folder, _ = fitted
    before, command = contents(folder / "out"), FIT.format(tiny_bert)
    assert "$ wlm train" not in run(f"{command} out", folder).stdout
    assert "other --closed. Add --overwrite" in refusal(f"{command} out --closed all", folder)
    other_data = command.replace("corpus/labelled", "corpus/labelled/train")
    assert "with other data" in refusal(f"{other_data} out", folder)
    assert contents(folder / "out") == before
    shutil.copytree(folder / "out", folder / "copy")
    failed = run(f"{FIT.format('./missing.pt')} copy --overwrite", folder, check=False)
    assert failed.code and contents(folder / "copy/model") == contents(folder / "out/model")
    write_files(folder / "mine", notes_txt="keep")
    assert "such as notes.txt" in refusal(f"{command} mine --overwrite", folder)
    assert contents(folder / "mine") == {"notes.txt": b"keep"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.yml", "missing.yml"),
        ("corpus/labelled extra", "is not KEY=VALUE"),
        ("corpus/labelled task.data=x", "sets task.data itself"),
        ("corpus/labelled task.valid_repeats=0", "sets task.valid_repeats itself"),
        ("corpus/labelled --language klingon", "not a language's code"),
        ("corpus/labelled --values missing.yml", "missing.yml"),
        ("corpus/labelled --heard corpus/text.txt", "line 1: one side is missing"),
    ],
)
def test_bad_input_is_refused_before_any_work(here, arguments, message):
    assert message in refusal(f"wlm fit {arguments} --out out", here)
    assert not (here / "out").exists()


@pytest.fixture(scope="module")
def shop(tiny_bert, tmp_path_factory):
    """`fit` with every default, killed in its first run and then run again.

    `tiny_bert` skips this where the hub cannot be reached.
    """
    folder = write_files(tmp_path_factory.mktemp("shop"), nlu_yml=SHOP)
    command = "wlm fit nlu.yml --precision fp32 checkpoint.save_interval=5 --out out"
    kill_once_saved(command, folder)
    return folder, run(command, folder)


def test_the_default_encoder_understands_new_wordings_from_five_examples(shop):
    model = fairseq_wlm.load(shop[0] / "out")
    asked = {
        "my parcel still hasn't come": "track_order",
        "can i have my money returned": "refund",
        "are you open at the weekend": "openingHours",
        "a latte please": "order_drink",
    }
    answers = model.predict(list(asked))
    assert [(e["intent"], e["out_of_scope"]) for e in answers] == [
        (intent, False) for intent in asked.values()
    ]
    assert [(slot["name"], slot["value"]) for slot in answers[-1]["slots"]] == [("drink", "latte")]
    strangers = ["who painted the mona lisa", "how many moons does jupiter have", "[Music]"]
    assert all(each["out_of_scope"] for each in model.predict(strangers))


def test_every_example_is_learned_and_the_thresholds_are_from_before_that(shop):
    folder, resumed = shop
    held_out = read_utterances(folder / "out/data", "valid")
    first, final = (
        fairseq_wlm.load(folder / "out" / each) for each in ("training/checkpoint_best.pt", "model")
    )
    texts = [each.text for each in held_out]
    assert [e["intent"] for e in final.predict(texts)] == [each.intent for each in held_out]
    # There are 16 examples, 4 held out three times each, 4 names, and 8 background sentences.
    assert "train: 40 examples" in (folder / "out/finishing/train.log").read_text()
    doubts = [sum(1 - e["confidence"] for e in each.predict(texts)) for each in (first, final)]
    assert doubts[1] < doubts[0]
    assert final.domain.weights == first.domain.weights != default_weights()
    assert final.domain.scope.threshold == first.domain.scope.threshold < 2
    assert "$ wlm evaluate training/checkpoint_best.pt data --split valid" in resumed.stdout
    low = re.search(r"interval of request accuracy is (\d+) to", resumed.stdout)[1]
    assert len(held_out) == 4 and int(low) <= 51  # Even if all four are right.


def test_a_resumed_run_keeps_its_starting_heads_and_anchors(shop):
    folder, resumed = shop
    shown = next(line for line in resumed.stdout.splitlines() if line.startswith("$ wlm train"))
    assert "task.start_heads=true" in shown and "task.background_share" in shown
    run(shown[2:].replace("save_dir=training", "save_dir=../by-hand"), folder / "out")
    trained = folder / "out/training/checkpoint_best.pt"
    assert_same_weights(folder / "by-hand/checkpoint_best.pt", trained)


def test_fairseq_train_takes_the_same_options(here):
    options = (
        "--pooling mean --intent-scale 3.3 --start-heads --intent-names --crf --out-of-scope "
        "--noise 1 --noisy-share 0.5 --short-share 0.1 --swapped-share 0.5 --background-share 0.2"
    )
    run(
        "fairseq-train labels --user-dir fairseq_wlm --task sentence_labeling --arch wlm_tiny "
        "--criterion sentence_labeling --finetune-from-model lm.pt --optimizer adam --lr 1e-9 "
        f"--batch-size 32 --max-update 2 --save-dir out {options}",
        here,
    )
    # At that rate nothing is learned, so this is what the starting heads know.
    scores = fairseq_wlm.load(here / "out/checkpoint_best.pt").evaluate(
        here / "labels", split="valid"
    )
    assert scores["intent_accuracy"] > 3 * 100 / 7  # There are seven intents.
    assert scores["slot_f1"] > 50


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("task.start_heads=true", "needs a model with an intent_scale"),
        ("model.intent_scale=3", "with pooling=mean"),
        ("task.short_share=2", "from 0 to 1"),
        ("task.valid_repeats=1", "leaves no data to set the thresholds on"),
    ],
)
def test_options_that_cannot_work_are_refused(here, options, message):
    command = "wlm train finetune task.data=labels checkpoint.finetune_from_model=lm.pt"
    assert message in refusal(f"{command} {options}", here)


def test_an_intent_whose_only_example_is_held_out_is_still_a_label(here):
    write_files(here, rows_csv="text,intent\nplay jazz,play\nwake me,alarm\n")
    assert (
        "with 2 intents" in run("wlm prepare-labels rows.csv --tokenizer text --out d", here).stdout
    )


def test_labels_that_differ_only_in_case_or_punctuation_get_a_warning(here):
    rows = [("a [b : c]", "Pay_bill"), ("d [B : e]", "pay bill"), ("f", "pay_bills")]
    lines = (json.dumps({"annot_utt": text, "intent": intent}) + "\n" for text, intent in rows)
    write_files(here, rows_jsonl="".join(lines))
    splits = "--train rows.jsonl --valid rows.jsonl"
    said = run(f"wlm prepare-labels {splits} --tokenizer text --out data", here).stderr
    assert "the intents 'Pay_bill' and 'pay bill' differ only in case or punctuation" in said
    assert "the slots 'B' and 'b' differ" in said and "pay_bills" not in said


def test_heard_validation_decides_on_the_aids_and_is_the_reports_test(tiny_bert, tmp_path):
    """The made-up recogniser writes `marker` for mocha. By sound, that is as near to matcha."""
    frames = [f"{a} {b}" for a in ("get me", "i want", "make") for b in ("a", "one", "my", "the")]
    drinks = ("mocha", "latte", "matcha", "espresso")
    examples = "".join(f"    - {f} [{drink}](drink) now\n" for f in frames for drink in drinks)
    rows = [
        {
            "reference": f"{frame} {drink} now",
            "hypotheses": [f"{frame} {'marker' if drink == 'mocha' else drink} now"],
            "synthetic": {"voice": "made up"},
        }
        for frame in frames
        for drink in drinks
    ]
    write_files(
        tmp_path,
        nlu_yml=f"nlu:\n- intent: order\n  examples: |\n{examples}",
        heard_jsonl="".join(json.dumps(row) + "\n" for row in rows),
    )
    options = "--closed all --heard heard.jsonl --precision fp32 optimization.max_epoch=12"
    shown = run(f"wlm fit nlu.yml --encoder {tiny_bert} {options} --out out", tmp_path).stdout
    assert "task.noise_profile=data/noise.json" in shown
    scores = re.findall(r"([\d.]+) with ([\w ]+)", shown.partition("heard validation is")[2])
    by_name = {name: float(score) for score, name in scores}
    chosen = re.search(r"Exporting with ([\w ]+)", shown)[1]
    assert len(by_name) == 4 and by_name[chosen] == max(by_name.values())
    assert "as it was heard, from synthetic speech" in shown
    assert "The speech was synthetic" in (tmp_path / "out/report.html").read_text()
    (slot,) = fairseq_wlm.load(tmp_path / "out/model").predict("get me a marker now")["slots"]
    assert slot["resolved"] == "mocha"
