import json

import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.dataset import read_dataset
from fairseq_wlm.formats.labelled.slot_values import SlotValues

UNTIDY = r"""version: "3.1"
nlu:
- a stray line
- intent:
  examples: |
    - nameless
- intent: unused
- intent: go
  metadata: {sentiment: neutral}
  examples: |
    - to [LA](city:Los Angeles)
    # a comment, which the block keeps
    -from [LA]{"entity": "state", "role": "from", "value": "Louisiana"}
    - [caf\u00e9][{"entity": "place"}, {"entity": "drink"}]
- intent: faq/hours
  examples:
  - text: when
    metadata: {}
- synonym: "2"
  examples: |
    - a couple
- regex: zip
  examples: |
    - [0-9]{5}
- lookup: city
  examples: |
    - Oslo
responses:
  utter_faq/hours:
  - text: at nine
"""
RESPONSES = "responses:\n  utter_hi:\n  - text: hello\n"


def nlu(text):
    return f"nlu:\n- intent: go\n  examples: |\n    - {text}\n"


def tree(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def texts(source):
    return {p.split: [" ".join(each.words) for each in p.utterances] for p in read_dataset(source)}


def test_what_rasa_skips_is_skipped_aloud_and_its_values_are_kept(tmp_path, caplog):
    (part,) = read_dataset(tree(tmp_path, {"nlu.yml": UNTIDY}) / "nlu.yml")
    assert [(" ".join(each.words), each.tags[-1], each.intent) for each in part.utterances] == [
        ("to LA", "B-city", "go"),
        ("from LA", "B-state.from", "go"),
        ("café", "B-place", "go"),
        ("when", "O", "faq/hours"),
    ]
    assert all(f"first at line {line})" in caplog.text for line in (3, 7, 12, 14))
    assert part.values == SlotValues(
        lookups={"city": ["Oslo"]},
        regexes={"zip": ["[0-9]{5}"]},
        synonyms={"a couple": "2"},
        inline={"city": {"LA": "Los Angeles"}, "state.from": {"LA": "Louisiana"}},
    )


def test_a_project_is_the_nlu_files_under_data(tmp_path, caplog):
    old = {
        "common_examples": [{"text": "old", "intent": "go"}, {"text": "no intent"}],
        "lookup_tables": [{"name": "x", "elements": ["b"]}, {"name": "y", "elements": "y.txt"}],
    }
    files = {
        "config.yml": "language: en\n",
        "endpoints.yml": "nlu:\n  url: somewhere\n",
        "data/rules.yml": "rules: []\n",
        "data/responses.yml": RESPONSES,
        "data/.draft.yml": nlu("hidden"),
        "data/nlu/book_train.yaml": nlu("to [oslo](x)"),
        "data/nlu/empty.yml": "nlu:\n",
        "data/nlu/hello.yml": nlu("hi"),
        "data/nlu/lookups/x.yml": "nlu:\n- lookup: x\n  examples: |\n    - a\n",
        "data/nlu/old.json": json.dumps({"rasa_nlu_data": old}),
        "tests/test_nlu.yml": nlu("held out"),
    }
    tree(tmp_path, files)
    for folder in (".", "data", "data/nlu"):
        (part,) = read_dataset(tmp_path / folder)
        assert [each.tags for each in part.utterances] == [("O", "B-x"), ("O",), ("O",)]
        assert part.values == SlotValues({"x": ["b", "a"]}, {"y": ["y.txt"]})
    assert "test_nlu.yml is outside data/" in caplog.text


@pytest.mark.parametrize(
    "names",
    [
        ("training_data.yml", "test_data.yml", "nlg_training_data.yml", "nlg_test_data.yml"),
        ("train/a.yml", "test/b/c.yml", "train/responses.yml", "domain.yml"),
    ],
)
def test_rasas_splits_stay_apart(tmp_path, names):
    tree(tmp_path, dict(zip(names, (nlu("a"), nlu("b"), RESPONSES, RESPONSES), strict=True)))
    assert texts(tmp_path) == {"train": ["a"], "test": ["b"]}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.yml": nlu("a"), "b/c.yml": nlu("[b](x")}, r"b/c\.yml, line 4: .*brackets"),
        ({"data/nlu.md": "## intent:go\n- a\n"}, r"nlu\.md, line 1: .*Markdown"),
    ],
)
def test_a_bad_file_in_a_folder_is_named(tmp_path, files, message):
    with pytest.raises(WlmError, match=message):
        read_dataset(tree(tmp_path, files))
