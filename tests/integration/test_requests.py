"""From a user's examples and values to the right request, through the commands."""

import json
import os
import random
import re
import shlex
import subprocess
import sys
from datetime import datetime

import pytest

import fairseq_wlm
from support import ROOT, SHARED, commands_in, needs_shared, refusal, run

EXAMPLE = ROOT / "examples" / "cafe"
MODEL = "runs/cafe/model"


@pytest.fixture(scope="module")
def readme():
    """The README's commands from examples to a service, and the answer that it shows."""
    commands = [each for each in commands_in("README.md") if "cafe" in each or "curl" in each]
    shown = re.search(r"```json\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    return commands, json.loads(shown[1])


@pytest.fixture(scope="module")
def cafe(tiny_bert, tmp_path_factory, readme):
    folder = tmp_path_factory.mktemp("cafe")
    (folder / "examples").symlink_to(EXAMPLE.parent)
    (folder / "bert.pt").symlink_to(tiny_bert)
    (command,) = [each for each in readme[0] if each.startswith("wlm fit")]
    run(command if os.environ.get("WLM_LARGE_MODELS") else f"{command} --encoder bert.pt", folder)
    return folder


@pytest.fixture
def model(cafe):
    return fairseq_wlm.load(cafe / MODEL)


def values(prediction):
    for slot in prediction["slots"]:
        assert prediction["text"][slot["start"] : slot["end"]] == slot["value"]
    return {slot["name"]: slot["resolved"] for slot in prediction["slots"]}


def test_the_readmes_misheard_request_comes_out_right(cafe, readme, tmp_path):
    (_, install, serve, ask), shown = readme
    # Into a folder of its own, over this environment's libraries, and on any free port.
    apart = ["--no-index", "--no-deps", "--quiet", "--target", tmp_path]
    subprocess.run([sys.executable, "-m", *shlex.split(install), *apart], cwd=cafe, check=True)
    command = shlex.split(f"{tmp_path}/bin/{serve}".replace("5005", "0"))
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    with subprocess.Popen(
        command, cwd=cafe, env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            port = server.stderr.readline().rpartition(":")[2].strip()
            curl = [*shlex.split(ask.replace("5005", port)), "--silent", "--noproxy", "*"]
            answer = json.loads(subprocess.check_output(curl))
        finally:
            server.kill()
    assert answer["intent"] == shown["intent"]
    kept = [{key: slot[key] for key in shown["slots"][0]} for slot in answer["slots"]]
    assert kept == shown["slots"]


def test_a_listed_value_with_no_example_is_learned(model):
    assert "cortado" not in (EXAMPLE / "nlu.yml").read_text()
    (tagged,) = model.tagger.tag([model._split("i'd like a small cortado")], model.normalization)
    assert tagged.labelled.tags[-1] == "B-drink"


def test_a_closed_slot_gives_nothing_for_what_is_not_listed(model):
    unlisted, listed = model.predict(["i'd like a large burrito", "i'd like a large latte"])
    assert values(unlisted) == {"size": "large"}
    assert unlisted["request_confidence"] < 0.5 < listed["request_confidence"]
    assert (unlisted["decision"], listed["decision"]) == ("ask", "act")


def test_values_come_for_one_call_or_for_good(model):
    text, own = "send five dollars to maria tell her", {"payee": ["Maria Teller"]}
    assert values(model.predict(text, values=own))["payee"] == "Maria Teller"
    assert values(model.predict(text))["payee"] != "Maria Teller"
    model.add_values(own)
    assert values(model.predict(text))["payee"] == "Maria Teller"
    assert values(model.predict("send five dollars to Mario Teller"))["payee"] == "Mario Teller"


def test_a_type_that_no_example_labels_is_found(model):
    answer = model.predict("send $1,250.50 to Sam tomorrow", now=datetime(2026, 2, 28))
    money = {"amount": 1250.5, "currency": "USD"}
    assert values(answer) == {"amount": money, "payee": "Sam", "day": "2026-03-01"}


def test_a_sum_is_whole_or_a_doubt_through_the_command(cafe):
    (cafe / "limits.yml").write_text("amount: {type: money, max: 2000}\nwhen: {type: period}\n")
    asked = ["make a $25 payment to Sam", "send one point five thousand dollars to Sam"]
    asked += ["send a couple hundred dollars to Sam", "send $2,500 to Sam", "pay Sam next month"]
    command = f"wlm predict {MODEL} --values limits.yml --now 2026-03-04T10:00"
    answers = list(map(json.loads, run(command, cafe, "\n".join(asked)).stdout.splitlines()))
    amounts = [values(each).get("amount", {}).get("amount") for each in answers]
    assert amounts == [25, 1500, None, None, None]
    assert [each["doubts"] for each in answers[1:4]] == [
        [],
        [
            {
                "reason": "unread",
                "slot": "amount",
                "words": "a couple hundred dollars",
                "options": [],
            }
        ],
        [{"reason": "out_of_range", "slot": "amount", "words": "$2,500", "options": []}],
    ]
    assert values(answers[4])["when"] == {"from": "2026-04-01", "to": "2026-04-30"}


def test_a_longer_number_gains_no_votes(model):
    answer = model.predict({"hypotheses": ["send $20 to Sam", "send $7,720 to Sam"]})
    assert values(answer)["amount"]["amount"] == 20


def test_other_values_do_not_resume_a_run(cafe):
    (cafe / "more.yml").write_text((EXAMPLE / "values.yml").read_text() + "count: {type: number}\n")
    prepare = "wlm prepare-labels examples/cafe/nlu.yml --normalize-numbers --tokenizer bert.pt"
    run(f"{prepare} --values more.yml --out b", cafe)
    again = "wlm train finetune_robust task.data=b checkpoint.save_dir=runs/cafe/training"
    assert "other training data" in refusal(again, cafe)


def test_hypotheses_outvote_the_first_on_any_scale_of_scores(model):
    heard = ["i'd like a small latte", "I'd like a large latte.", "i like a large latte"]
    voted, logs, costs = model.predict(
        [heard, *({"hypotheses": heard, "scores": each} for each in ([0, -1, -4], [50, 75, 150]))]
    )
    assert values(voted)["size"] == "large"
    assert logs == costs
    assert voted["text"] == heard[voted["slots"][0]["hypothesis"]]
    assert voted["slots"][0]["confidence"] < voted["slots"][1]["confidence"]
    assert [each["name"] for each in voted["intent_ranking"]] == ["order", "pay"]


def test_any_text_gives_sound_offsets_and_only_listed_values(model):
    rng = random.Random(0)
    words = [
        "a",
        "large",
        "late",
        "tea",
        "$5",
        ",",
        ".",
        "12-ounce",
        "to",
        "Sam",
        "你好",
        "é",
        "-",
        "😀",
        "o'clock",
        "half",
        "with",
        "milk",
    ]
    texts = [" ".join(rng.choices(words, k=rng.randrange(9))) for _ in range(150)]
    sizes = {None, *model.domain.catalogues["size"].listed.values()}
    for answer in model.predict([texts[start : start + 3] for start in range(0, 150, 3)] + texts):
        assert values(answer).get("size") in sizes
        assert 0 <= answer["request_confidence"] <= 1


def test_offsets_point_into_what_was_heard_after_a_correction(cafe):
    pairs = "i'd like a huge big zzz latte\ti'd like a large latte\n" * 10
    (cafe / "pairs.tsv").write_text(pairs)
    run("wlm phrase-table --train pairs.tsv --valid pairs.tsv --out table.json", cafe)
    heard = "I'd like a huge big zzz latte"
    answer = run(f"wlm predict {MODEL} --corrector table.json", cafe, heard).json()
    assert answer["text"] == heard
    assert values(answer) == {"size": "large", "drink": "latte"}


def test_evaluate_and_score_agree_on_rows_of_hypotheses(cafe):
    rows = [
        {"id": id_, "hypotheses": heard, "intent": "order", "slots": {"drink": drink}}
        for id_, heard, drink in [
            ("a", ["Make me a marker.", "Make me a mocker."], "mocha"),
            ("b", ["make me a latte"], "espresso"),
        ]
    ]
    (cafe / "heard.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (cafe / "out.jsonl").write_text(run(f"wlm predict {MODEL} heard.jsonl", cafe).stdout)
    scores = run(f"wlm evaluate {MODEL} heard.jsonl --json", cafe).json()
    assert scores["request_accuracy"] == 50
    assert run("wlm score heard.jsonl out.jsonl --json", cafe).json() == scores


def test_a_reply_is_explained_and_held_to_a_threshold_through_the_command(cafe):
    rows = [{"text": "Katie Marshall", "expect": ["payee"]}, {"text": "i'd like a large latter"}]
    (cafe / "turns.jsonl").write_text("\n".join(map(json.dumps, rows)))
    reply, order = run(f"wlm predict {MODEL} turns.jsonl --explain", cafe).json_lines()
    assert (reply["intent"], values(reply)) == ("pay", {"payee": "Katie Marshall"})
    assert reply["explanation"]["readings"][0]["features"]["reply"] > 0
    for step, decision in ((-0.001, "act"), (0.001, "ask")):
        threshold = order["request_confidence"] + step
        command = f"wlm predict {MODEL} turns.jsonl --reject-below {threshold}"
        assert run(command, cafe).json_lines()[1]["decision"] == decision
    (cafe / "turns.jsonl").write_text('{"text": "a"}\n{"text": "Sam", "expect": "payer"}')
    assert "line 2: expect names 'payer'" in refusal(f"wlm predict {MODEL} turns.jsonl", cafe)


def test_training_values_that_a_closed_list_lacks_are_named(cafe):
    (cafe / "few.yml").write_text("payee: {closed: true, values: [Sam, Tom]}")
    prepare = (
        "wlm prepare-labels examples/cafe/nlu.yml --tokenizer bert.pt --values few.yml --out c"
    )
    warning = re.search("closed list of payee lacks.*", run(prepare, cafe).stderr)[0]
    assert "'Rosa Diaz'" in warning and "'Sam'" not in warning


def test_mistakes_in_the_flags_are_named(cafe):
    prepare = "wlm prepare-labels examples/cafe/nlu.yml --tokenizer bert.pt --out other"
    assert "'drnk'" in refusal(f"{prepare} --closed drnk", cafe)
    assert "--now is 'soon'" in refusal(f"wlm predict {MODEL} --now soon", cafe)


@needs_shared
def test_the_scorer_gives_the_figures_of_slurps_own(tmp_path):
    files = (SHARED / f"slurp_asr/test/{name}.jsonl.xz" for name in ("gold", "hermit_predictions"))
    scores = run(["wlm", "score", *files, "--json"], tmp_path).json()
    names = "intent_accuracy", "slu_f1", "value_f1", "request_accuracy"
    assert [scores[name] for name in names] == pytest.approx([77.44, 71.28, 64.68, 55.18], abs=0.01)


@pytest.mark.parametrize("heard", ["a large-latter, please", "a largelatte, please"])
def test_two_values_in_one_word_are_both_found(model, heard):
    answer = model.predict(heard)
    assert values(answer) == {"size": "large", "drink": "latte"}
    assert answer["words"] == heard.split()


def test_a_name_that_begins_like_a_closed_value_stays_whole(model):
    answer = model.predict("send five dollars to Smallcombe")
    assert [each["value"] for each in answer["slots"] if "Small" in each["value"]] == ["Smallcombe"]
