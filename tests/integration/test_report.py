"""`evaluate --report`, with scikit-learn and seqeval as the oracles; and `--heard`."""

import json
import re
from collections import Counter
from html import unescape

import pytest
from scipy.stats import binomtest
from seqeval.metrics.sequence_labeling import get_entities
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

import fairseq_wlm
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.formats.stored.noise_profile import read_profile
from support import ROOT, refusal, run, write_files

STORED = ROOT / "tests/fixtures/format-1"  # Its model is a poor one, with errors of every kind.
MARKUP = "<script>alert(1)</script>"


def cells(page, table):
    rows = re.findall(
        r"<tr>.*?</tr>", page.partition(f'id="{table}"')[2].split("</table>")[0], re.S
    )
    found = (re.findall(r"<td.*?>(.*?)</td>", row, re.S) for row in rows)
    return [[unescape(re.sub(r"<.*?>", "", cell)) for cell in row] for row in found if row]


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_the_figures_are_the_oracles_and_the_page_shows_them(here):
    data, model = "corpus/labelled/test", STORED / "nlu.pt"
    scores = run(f"wlm evaluate {model} {data} --report r.html --json", here).json()
    report, page = scores["report"], (here / "r.html").read_text()
    gold = read_utterances(here / data)
    answers = fairseq_wlm.load(model).predict([each.text for each in gold])

    sides = [each.intent for each in gold], [each["intent"] for each in answers]
    names = [row["name"] for row in report["intents"]]
    expected = precision_recall_fscore_support(*sides, labels=names, zero_division=0)
    for key, column in zip(("precision", "recall", "f1"), expected, strict=False):
        assert [row[key] or 0 for row in report["intents"]] == pytest.approx(100 * column)
    matrix = confusion_matrix(*sides, labels=names)
    counts = [row["count"] for row in report["confusions"]]
    assert counts == sorted(counts, reverse=True) and sum(counts) == len(gold) - matrix.trace() > 0
    for row in report["confusions"]:
        assert matrix[names.index(row["wanted"]), names.index(row["answered"])] == row["count"]
    wanted = Counter(
        (name, n, " ".join(each.words[start : last + 1]))
        for n, each in enumerate(gold)
        for name, start, last in get_entities(list(each.tags))
    )
    found = Counter((s["name"], n, s["value"]) for n, e in enumerate(answers) for s in e["slots"])
    for row in report["slots"]:
        right, asked, given = (
            sum(count for key, count in side.items() if key[0] == row["name"])
            for side in (wanted & found, wanted, found)
        )
        assert (row["wanted"], row["answered"]) == (asked, given)
        assert row["f1"] == pytest.approx(200 * right / (asked + given))

    assert len(report["wrong"]) == round(len(gold) * (1 - scores["request_accuracy"] / 100))
    first, *later = report["thresholds"]
    bold = fairseq_wlm.load(model).predict([each.text for each in gold], reject_below=0)
    assert first["acted_on"] == sum(each["decision"] == "act" for each in bold)
    for row in later:
        kept = sum(each["request_confidence"] >= row["threshold"] for each in answers)
        assert row["answered"] == pytest.approx(100 * kept / len(gold))
    assert [(row[0], row[3]) for row in cells(page, "intents")] == [
        (row["name"], "{:.1f}{:.0f}–{:.0f}".format(row["f1"], *row["intervals"]["f1"]))
        for row in report["intents"]
    ]
    ends = binomtest(len(gold) - len(report["wrong"]), len(gold)).proportion_ci(method="wilson")
    assert report["intervals"]["request_accuracy"] == pytest.approx([100 * each for each in ends])
    assert f"{100 * ends.low:.0f}–{100 * ends.high:.0f}" in page.partition("</dl>")[0]
    assert len(cells(page, "wrong")) == min(len({*map(str, report["wrong"])}), 300)
    assert not re.search(r"(src|href)=\"(?!data:)", page)


def test_heard_requests_are_grouped_by_their_errors_and_stay_text(here, exported):
    said = {"reference": "play some jazz now", "intent": "play_music", "slots": {"genre": "jazz"}}
    heard = ["Play some jazz, now!", "play some jazz", f"{MARKUP} \x1b[2J"]
    rows = [{**said, "hypotheses": [each]} for each in heard]
    rows[0]["slots"] = {MARKUP: MARKUP}
    write_files(here, heard_jsonl=jsonl(rows))
    report = run(f"wlm evaluate {exported} heard.jsonl --report r.html --json", here).json()[
        "report"
    ]
    bands = [(row["wer"], row["request_accuracy"]) for row in report["by_word_error_rate"]]
    assert bands == [("0", 0), ("10 to 25", 100), ("over 50", 0)]
    page = (here / "r.html").read_text()
    assert MARKUP not in page and page.count("<script") == 1 and "\x1b" not in page
    shown = " ".join(cell for row in cells(page, "wrong") for cell in row)
    assert f"heard {MARKUP}" in shown and "said play some jazz now" in shown


def test_against_lists_what_changed_and_fail_under_is_a_gate(here):
    data, models = "corpus/labelled/test", (here / "nlu.pt", STORED / "nlu.pt")
    command = "wlm evaluate {} {data} --against {}".format(*models, data=data)
    scores = run(f"{command} --json --fail-under 1", here).json()
    changes, old = scores["against"], fairseq_wlm.load(models[1]).evaluate(here / data)
    gain = (scores["request_accuracy"] - old["request_accuracy"]) * scores["utterances"] / 100
    assert changes["scores"] == old
    assert len(changes["fixed"]) - len(changes["broken"]) == pytest.approx(gain) != 0
    worse = "wlm evaluate {1} {data} --against {0} --fail-under 99".format(*models, data=data)
    failed = run(worse, here, check=False)
    assert failed.code == 1 and "under --fail-under 99" in failed.stderr
    assert f"Broken: {len(changes['fixed'])}" in failed.stdout and "is worse" in failed.stdout
    assert "Give a percentage" in refusal(f"{command} --fail-under 0.9", here)


def test_faults_in_the_data_are_pointed_at(here):
    marked = [
        ("train", "play [genre : jazz]", "play_music"),
        ("train", "Play jazz!", "play_music"),
        ("train", "stop", "play_music"),
        ("train", "stop", "play_music"),
        ("train", "wake me at 7", "set_alarm"),
        ("test", "wake me at seven", "set_alarm"),
    ]
    rows = (dict(zip(("partition", "annot_utt", "intent"), each, strict=True)) for each in marked)
    write_files(here, data_jsonl=jsonl(rows), notes_html="mine")
    model = fairseq_wlm.load(STORED / "nlu.pt")
    for _ in range(2):  # An earlier report is replaced.
        faults = model.evaluate(here / "data.jsonl", report=here / "r.html")["report"]["faults"]
    assert [each["text"] for each in faults["labelled_in_two_ways"]] == ["play jazz"]
    assert faults["in_two_splits"] == [{"text": "wake me at seven", "splits": ["train", "test"]}]
    assert cells((here / "r.html").read_text(), "too-few") == [
        ["set_alarm", "1"],
        ["play_music", "4"],
    ]
    assert "is not a report" in refusal("wlm evaluate nlu.pt data.jsonl --report notes.html", here)
    assert (here / "notes.html").read_text() == "mine"


def test_a_heard_sentence_stays_in_its_own_split(here):
    splits = {n: read_utterances(here / "corpus/labelled" / n) for n in ("train", "dev", "test")}
    known = {each.words for name in ("dev", "test") for each in splits[name]}
    splits["train"] = [each for each in splits["train"] if each.words not in known]
    rows = [
        {"reference": each.text.capitalize(), "hypotheses": [f"{each.text} {name}{name}"]}
        for name, utterances in splits.items()
        for each in {each.words: each for each in utterances if len(each.words) > 3}.values()
    ]
    rows.append({"reference": splits["train"][0].text, "hypotheses": ["loop " * 30]})
    write_files(here, heard_jsonl=jsonl(rows))
    prepare = "wlm prepare-labels corpus/labelled --heard heard.jsonl --tokenizer text --out data"
    assert "1 are too unlike their references" in run(prepare, here).stderr
    trained = read_utterances(here / "data", "train")
    assert not {word for each in trained for word in each.words} & {"devdev", "testtest", "loop"}
    added = {each.words[:-1]: each for each in trained if each.words[-1] == "traintrain"}
    for each in (each for each in splits["train"] if len(each.words) > 3):
        assert (added[each.words].intent, added[each.words].tags) == (
            each.intent,
            (*each.tags, "O"),
        )
    assert 0.05 < read_profile(here / "data/noise.json").insertion_rate < 0.2
    report = run("wlm evaluate nlu.pt data --split heard --report r.html --json", here).json()
    assert report["utterances"] == sum(row["hypotheses"][0].endswith("devdev") for row in rows)
    assert all(each["heard"].endswith("devdev") for each in report["report"]["wrong"][:5])
