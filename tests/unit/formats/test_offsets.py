import json
import random

import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.dataset import read_dataset

EMOJI = ["🍕", "👍🏽", "👨‍👩‍👧", "🇳🇴", "❤️", "𠮷"]


def doccano(text, start, end):
    return {"id": 1, "text": text, "label": [[start, end, "x"]]}


def doccano_relations(text, start, end):
    return {"text": text, "entities": [{"label": "x", "start_offset": start, "end_offset": end}]}


def label_studio(text, start, end):
    results = [{"value": {"start": start, "end": end, "labels": ["x"]}}]
    return {"id": 1, "data": {"text": text}, "annotations": [{"result": results}]}


def label_studio_min(text, start, end):
    return {"text": text, "label": [{"start": start, "end": end, "labels": ["x"]}]}


def prodigy(text, start, end):
    return {"text": text, "spans": [{"start": start, "end": end, "label": "x"}], "answer": "accept"}


def read(folder, *records):
    (folder / "data.jsonl").write_text("\n".join(map(json.dumps, records)))
    (part,) = read_dataset(folder / "data.jsonl")
    return [" ".join(each.tags) for each in part.utterances]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-32-le"])
@pytest.mark.parametrize(
    "tool", [doccano, doccano_relations, label_studio, label_studio_min, prodigy]
)
def test_spans_land_on_their_words_in_either_unit(tmp_path, tool, encoding):
    rng, records, expected = random.Random(0), [], []
    for _ in range(200):
        words = rng.choices([*EMOJI, "a", "to", "oslo", "café", "2"], k=rng.randint(1, 8))
        place = rng.randrange(len(words))
        through = " ".join(words[: place + 1])
        end, length = (
            len(text.encode(encoding)) // len(" ".encode(encoding))
            for text in (through, words[place])
        )
        records.append(tool(" ".join(words), end - length, end))
        expected.append(" ".join("B-x" if n == place else "O" for n in range(len(words))))
    assert read(tmp_path, *records) == expected


def test_offsets_that_fit_both_units_need_the_marked_words(tmp_path):
    record = prodigy("🍕🍕🍕 to me now", 7, 9)
    with pytest.raises(WlmError, match=r"line 1: .* 'me' if .* characters, and 'to' if .* UTF-16"):
        read(tmp_path, record)
    for marked, tags in (("to", "O B-x O O"), ("me", "O O B-x O")):
        record["spans"][0]["text"] = marked
        assert read(tmp_path, record) == [tags]


def test_what_an_annotator_rejected_or_skipped_is_left_out_aloud(tmp_path, caplog):
    rejected = prodigy("to rome", 0, 2) | {"answer": "reject"}
    assert read(tmp_path, prodigy("to oslo", 3, 7), rejected) == ["O B-x"]
    skipped = label_studio("to rome", 0, 2) | {"annotations": []}
    assert read(tmp_path, label_studio("to oslo", 3, 7), skipped) == ["O B-x"]
    assert caplog.text.count("left out (1, the first at line 2)") == 2


@pytest.mark.parametrize(
    ("text", "start", "end", "value", "tags"),
    [
        ("two on floor 2", 0, 3, "2", "B-x O O O"),
        ("nyc not new york", 0, 3, "new york", "B-x O O O"),
        ("big not xxl", 0, 3, "xxl", "B-x O O"),
        ("Doppelzimmer auf Etage 2", 0, 6, "2", "B-x O O O O"),
        ("去帝都不去北京", 1, 3, "北京", "O B-x O"),
        ("🍕 two or 2", 3, 6, "2", "O B-x O O"),
    ],
)
def test_a_value_that_differs_from_the_text_moves_no_label(tmp_path, text, start, end, value, tags):
    entity = {"entity": "x", "start": start, "end": end, "value": value}
    record = {"text": text, "intent": "go", "entities": [entity]}
    assert read(tmp_path, record) == [tags]
    assert read(tmp_path, {"rasa_nlu_data": {"common_examples": [record]}}) == [tags]
