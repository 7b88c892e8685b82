import json
import re
from base64 import b64decode
from xml.etree import ElementTree

from fairseq_wlm.workflows.experiments.report import write_report

CONTROLS = "\x00\x1b\x9b\u202e\uffff"


def test_control_characters_in_a_name_reach_no_report(tmp_path):
    name, shown = f"_a{CONTROLS}z", "_a?????z"
    results = {
        "settings": {"systems": {name: {}}, "split": "valid", "seeds": [1]},
        "significance_test": "Welch's test",
        "language_models": {name: {"valid": {"perplexity": 9.0, "accuracy": 50.0}}},
        "word_errors": {},
        "understanding": [{"train": name, "test": name, "utterances": 1, "scores": {}}],
        "curves": {"pretraining": {name: [[[1, 9.0]]]}, "finetuning": {}},
        "by_word_error_rate": {name: [{"wer": 0, "utterances": 1, "joint_accuracy": {name: 1}}]},
        "errors": {name: {"utterances": 0, "examples": []}},
    }
    write_report(results, tmp_path)
    texts = [(tmp_path / f"report.{kind}").read_text() for kind in ("md", "tex", "html")]
    pictures = [b64decode(each).decode() for each in re.findall(r'base64,([^"]+)', texts[-1])]
    assert [ElementTree.fromstring(each).tag[-3:] for each in pictures] == ["svg", "svg"]
    for text in (*texts, *pictures):
        assert shown in text
        assert not {*text} & {*CONTROLS}
    assert json.loads((tmp_path / "results.json").read_text()) == results
