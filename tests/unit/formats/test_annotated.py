import gzip
import json
import re
import time
import unicodedata
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import LabelledFormat
from fairseq_wlm.formats.labelled.dataset import read_dataset
from fairseq_wlm.formats.transcripts.pairing import read_pairs
from fairseq_wlm.text.utterance import SentenceExample, Utterance
from support import ROOT, SHARED, needs_shared
from writers import WRITERS, chunks

WORDS = st.sampled_from(
    ["to", "café", "O", "no", "7:00", "st.", "a,b", "x;y", '"so', "it's", "#", "#1", "=1+1", "EOS"]
)
SAVED = {
    "as it is": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "unended": lambda text: text.rstrip("\n").encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "spaces": lambda text: text.replace("to café", "to \xa0café").encode(),
    "gzip": lambda text: gzip.compress(f"\n{text}\n\n".encode()),
}


@st.composite
def utterances(draw):
    words, tags = ["to"], ["B-durée"]
    for name in draw(st.lists(st.sampled_from([None, "durée", "time.hour"]), max_size=4)):
        part = draw(st.lists(WORDS, min_size=1, max_size=3))
        words += part
        tags += [f"{'I' if place else 'B'}-{name}" if name else "O" for place in range(len(part))]
    return Utterance(tuple(words), tuple(tags), draw(st.sampled_from(["go", "a#b", "no", "né"])))


def read(folder, content, form=None):
    (folder / "my data").write_bytes(content if isinstance(content, bytes) else content.encode())
    (part,) = read_dataset(folder / "my data", form)
    return part


def shown(part):
    return [(" ".join(each.words), " ".join(each.tags), each.intent) for each in part.utterances]


@pytest.mark.parametrize("form", WRITERS)
@settings(max_examples=60)
@given(
    st.lists(utterances(), min_size=1, max_size=4),
    st.sampled_from(["iob2", "iob1", "bioes"]),
    st.sampled_from(list(SAVED)),
)
def test_the_same_content_is_the_same_however_saved(tmp_path_factory, form, rows, scheme, saved):
    content = SAVED[saved](WRITERS[form](rows, scheme))
    assert read(tmp_path_factory.getbasetemp(), content).utterances == rows


@pytest.mark.parametrize("form", WRITERS)
@settings(max_examples=60)
@given(st.lists(utterances(), min_size=1, max_size=2), st.floats(0, 1), st.text('[]{}",:\t\n 1'))
def test_a_damaged_file_gives_a_tag_for_each_word_or_a_message(
    tmp_path_factory, form, rows, place, damage
):
    text = WRITERS[form](rows, "iob2")
    cut = int(place * len(text))
    with suppress(WlmError):
        part = read(tmp_path_factory.getbasetemp(), text[:cut] + damage + text[cut + 3 :])
        assert all(
            each.tags is None or len(each.tags) == len(each.words) for each in part.utterances
        )


def test_each_example_in_the_manual_is_the_same_utterance(tmp_path):
    manual = (ROOT / "docs/data-formats.md").read_text().partition("### Formats")[2]
    blocks = re.findall(r"```(\w+)\n(.*?)```", manual.partition("\n### ")[0], re.S)
    examples = [
        line for kind, text in blocks for line in (text.splitlines() if kind == "jsonl" else [text])
    ]
    assert len(examples) == 8
    for example in examples:
        assert shown(read(tmp_path, example)) == [("to new york", "O B-city I-city", "go")]


def rasa(text, *entities, **more):
    listed = [
        dict(zip(("start", "end", "value"), each, strict=True), entity="x") for each in entities
    ]
    examples = [{"text": "hi", "intent": "go"}, {"text": text, "intent": "go", "entities": listed}]
    return json.dumps({"rasa_nlu_data": {"common_examples": examples, **more}}, indent=1)


@pytest.mark.parametrize(
    ("content", "words", "tags", "repairs"),
    [
        (rasa("oslo or oslos", (1, 5, "oslo")), "oslo or oslos", "B-x O O", 1),
        (rasa("a to a", (0, 1, "a"), (2, 3, "a")), "a to a", "B-x O B-x", 1),
        (rasa("to “Oslo”?", (4, 8, "oslo")), "to “Oslo”?", "O B-x", 0),
        (rasa("去北京吧", (0, 2, "北京")), "去 北京 吧", "O B-x O", 1),
        (rasa("cafe\u0301 a a", (8, 9, "a")), "café a a", "O O B-x", 0),
        (
            rasa(
                "to NYC", (3, 6, "york"), entity_synonyms=[{"value": "york", "synonyms": ["NYC"]}]
            ),
            *("to NYC", "O B-x", 0),
        ),
        (
            "nlu:\n- synonym: a\n  examples: |\n    - b\n- intent: go\n  examples:\n  - text: |\n"
            '      [NYC](x:york) [two]{"entity": "x", "role": "to"} [sic]\n',
            *("NYC two [sic]", "B-x B-x.to O", 0),
        ),
        ("-DOCSTART- O\n\n1\tnew york\tNNP\tU-x\ngo\n", "new york", "B-x I-x", 1),
    ],
)
def test_entities_land_on_their_words(tmp_path, content, words, tags, repairs):
    part = read(tmp_path, content)
    assert (shown(part)[-1], part.repairs.total()) == ((words, tags, "go"), repairs)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (rasa("a to a", (2, 3, "a")), "line 8: .* could be in 2 places"),
        (rasa("to oslo", (3, 9, "bergen")), "line 8: .* is nowhere else"),
        (rasa("new york", (0, 8, "new york"), (4, 8, "york")), "overlap"),
        ("BOS a b EOS\tO O go\n", "line 1: 1 tags for 2 words"),
        ("# intent: go\na O\n\nb O\n", "line 4: no intent"),
        ("a O\nb\nc O\n", "line 2: 'b' is not a word with an IOB tag"),
        ("text,intent\nhello, you,greet\n", "line 2: 3 cells"),
        ("text,intent\nhello,\n", "line 2: no intent"),
        ('{"annot_utt": "at [time : five", "intent": "go"}', "bracket"),
        ('{"tokens": [{"surface": "a"}], "entities": [{"type": "x", "span": [1]}]}', "outside"),
        ('{"tokens": ["a"], "tags": [3]}', "not a list of strings"),
        ('{"text": "a"}', "has no labels"),
        ("nlu:\n- intent: go\n  examples: |\n    - a\n    - to [b](x\n", "line 5: .*brackets"),
        ("1 a O\n2 b O\n3 O\n", "line 3: '3 O' is not a word with"),
        ("text,intent,\nhi, there,greet\n", "line 2: 3 cells"),
        ("intent,text\ngo,hi\nTotal\n", "line 3: the row has no text"),
        ("nlu:\n- intent: a\n  examples: '- b'\n  intent: c\n", "line 4: `intent` is given twice"),
        ("just some text\n", "line 1: not labelled utterances"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused_at_its_line(tmp_path, content, message):
    with pytest.raises(WlmError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[" * 101 + "]" * 101, "deeper than the limit of 100"),
        ('{"a":' * 1_000_000, "deeper than the limit of 100"),
        ("nlu:\n  " + "[" * 1_000_000, "deeper than the limit of 100"),
        ("nlu:\n- &a0 x\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "alias"),
        ("nlu:\n- &a [*a]", "alias"),
        ("nlu:\n- intent: a\n  examples: |\n    - " + "[a](" * 200_000, "brackets"),
        (json.dumps({"annot_utt": "[a :" * 200_000}), "bracket"),
    ],
    ids=range(7),
)
def test_a_monstrous_file_gets_a_quick_refusal(tmp_path, content, message):
    started = time.process_time()
    with pytest.raises(WlmError, match=message):
        read(tmp_path, content)
    assert time.process_time() - started < 3


@pytest.mark.parametrize(
    "content",
    [
        "token\ttag\nto\tO\noslo\tB-city\n\nhi\tO\n",
        "sentence_id,words,labels\n0,to,O\n0,oslo,B-city\n1,hi,O\n",
        "text\tlabel\nto oslo\tO B-city\nhi\tO\n",
        '{"tokens": ["to", "oslo"], "label": ["O", "B-city"]}\n{"text": "hi", "label": "O"}',
        "s1 to O\ns1 oslo B-city\n\ns2 hi O\n",
        "1 to O\n1.1 oslo B-city\n\n1 hi O\n",
    ],
)
def test_tags_are_found_wherever_they_stand(tmp_path, content):
    assert shown(read(tmp_path, content)) == [("to oslo", "O B-city", None), ("hi", "O", None)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text\tcategory\tscore\nhi\tgo\t0.5\n", Utterance(("hi",), intent="go")),
        ('{"text": "hi", "label": "go", "keywords": ""}', Utterance(("hi",), intent="go")),
        (
            '{"text_a": "a", "text_b": "b", "label": 0.5}',
            SentenceExample(("a",), second=("b",), score=0.5),
        ),
        ("text_a\ttext_b\tlabel\nx\ty\t-\na\tb\tno\n", SentenceExample(("a",), None, "no", ("b",))),
    ],
)
def test_an_assistants_data_is_told_from_a_sentence_task(tmp_path, content, expected):
    assert read(tmp_path, content).utterances == [expected]


def test_format_overrides_what_the_content_suggests(tmp_path):
    content = '"common_examples" O\n'
    with pytest.raises(WlmError, match="not valid JSON"):
        read(tmp_path, content)
    assert read(tmp_path, content, LabelledFormat.CONLL).utterances[0].tags == ("O",)


@pytest.mark.parametrize("form", WRITERS)
def test_any_format_is_a_reference_to_align_with(tmp_path, form):
    rows = [Utterance(("to", "oslo"), ("O", "B-city"), "go"), Utterance(("no",), ("O",), "stop")]
    (tmp_path / "said").write_text(WRITERS[form](rows, "iob2"))
    (tmp_path / "heard").write_text("two oslo\nknow\n")
    assert [
        pair.reference_utterance for pair in read_pairs(tmp_path / "said", tmp_path / "heard")
    ] == rows


@needs_shared
def test_real_samples_keep_every_utterance_and_value():
    names = ("atis-2.dev.w-intent.iob", "multiatis_dev_EN.tsv", "slurp_devel_head.jsonl")
    (iob,), (table,), (slurp,) = (read_dataset(SHARED / "formats" / name) for name in names)
    assert iob.utterances == read_dataset(SHARED / "atis/dev")[0].utterances
    assert (len(table.utterances), len(slurp.utterances)) == (490, 200)

    path = SHARED / "formats/rasa_atis_test.json"
    (part,) = read_dataset(path)
    assert part.repairs.total() == 52
    examples = json.loads(path.read_text())["rasa_nlu_data"]["common_examples"]
    for each, example in zip(part.utterances, examples, strict=True):
        found = [(name, " ".join(each.words[start:end])) for name, start, end in chunks(each.tags)]
        assert found == [(entity["entity"], entity["value"]) for entity in example["entities"]]
