import json

import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.extensions.questions.formats import read_questions
from fairseq_wlm.extensions.questions.question import Answer, Script
from fairseq_wlm.extensions.questions.replies import as_submitted, read_replies
from fairseq_wlm.formats.corpus import read_sentences
from fairseq_wlm.formats.labelled import LabelledFormat, read_utterances
from fairseq_wlm.formats.labelled.dataset import read_dataset
from fairseq_wlm.formats.source import Source
from fairseq_wlm.text.utterance import Utterance
from support import SHARED, needs_shared

CONTEXT = "Ann met Bo. Bo left."
ANSWERS = [{"text": "Bo", "answer_start": 12}]
ROW = {"id": "q", "question": "Who left?", "context": CONTEXT, "answers": ANSWERS}
RACE = {"article": CONTEXT, "question": "Who left?", "options": ["B", "Bo"], "answer": "B"}
CHID = {"id": 7, "candidates": ["一", "二"], "content": "前#idiom#后", "answer": 1}


def write(path, *rows, indent=None):
    path.write_text("\n".join(json.dumps(row, indent=indent) for row in rows))
    return path


def squad(*asked):
    return {"version": "1", "data": [{"paragraphs": [{"context": CONTEXT, "qas": asked}]}]}


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    ("value", "start"),
    [
        (squad({"id": "q", "question": "Who left?", "answers": ANSWERS}), 12),
        (ROW, 12),
        (ROW | {"answers": None, "answer": "Bo", "answer_start": 12.0}, 12),
        ([ROW | {"answers": {"text": ["Bo"], "answer_start": [12]}}], 12),
        (
            [
                {
                    "context_text": CONTEXT,
                    "qas": [{"query_id": "q", "query_text": "Who left?", "answers": ["Bo"]}],
                }
            ],
            8,
        ),
    ],
)
def test_each_layout_of_spans_gives_the_same_question(tmp_path, value, start, indent):
    (question,) = read_questions(Source(write(tmp_path / "file", value, indent=indent)))
    assert (question.id, question.text, question.passage) == ("q", "Who left?", CONTEXT)
    assert question.answers == (Answer("Bo", start, start + 2),)


def test_offsets_that_miss_are_repaired_and_counted(tmp_path):
    given = [("Bo", 11), ("Bo", 9), ("Ann met!", -1), ("Cy", 0), (" Bo", 11)]
    answers = [{"text": text, "answer_start": start} for text, start in given]
    (part,) = read_dataset(write(tmp_path / "file", ROW | {"answers": answers}))
    spans = [each[1:] for each in part.utterances[0].question.answers]
    assert spans == [(12, 14), (8, 10), (0, 7), (None, None), (12, 14)]
    assert list(part.repairs.values()) == [2, 1, 1]


@pytest.mark.parametrize(
    "value",
    [
        RACE,
        {
            "article": CONTEXT,
            "questions": ["Who left?"],
            "options": [["B", "Bo"]],
            "answers": ["B"],
        },
        [[[CONTEXT], [{"question": "Who left?", "choice": ["B", "Bo"], "answer": "Bo"}], "1-1"]],
        {"context": CONTEXT, "question": "Who left?", "choices": ["B", "Bo"], "label": 1},
    ],
)
def test_each_layout_of_choices_gives_the_same_question(tmp_path, value):
    (question,) = read_questions(Source(write(tmp_path / "file", value)))
    assert (question.id, question.text, question.passage) == ("0", "Who left?", CONTEXT)
    assert (question.choices, question.label) == (("B", "Bo"), 1)


def test_races_own_folders_are_its_splits(tmp_path):
    article = {"answers": ["A"], "options": [["a", "b"]], "questions": ["?"], "article": "c"}
    for name in ("train/high", "train/middle", "dev/high"):
        (tmp_path / name).mkdir(parents=True)
        write(tmp_path / name / "1.txt", article)
    assert [(p.split, len(p.utterances)) for p in read_dataset(tmp_path)] == [
        ("train", 2),
        ("valid", 1),
    ]


def test_each_of_chids_blanks_is_a_question(tmp_path):
    (one,) = read_questions(Source(write(tmp_path / "few.json", CHID)))
    assert (one.id, one.passage, one.blank, one.label) == ("7", "前后", 1, 1)
    own = {"content": "#idiom#和#idiom#", "candidates": [["一", "二"], ["三", "四"]]}
    two = read_questions(Source(write(tmp_path / "own.json", own | {"groundTruth": ["二", "三"]})))
    assert [(q.passage, q.blank, q.label) for q in two] == [("和____", 0, 1), ("____和", 5, 0)]
    write(tmp_path / "dev_answer.json", {"#idiom1#": 1, "#idiom2#": 0})
    clue = {"content": ["前#idiom1#", "#idiom2#后"], "candidates": ["一", "二"]}
    named = read_questions(Source(write(tmp_path / "dev.json", clue)))
    replies = [{"label": each.label} for each in named]
    assert list(as_submitted(named, replies)) == [{"#idiom1#": 1, "#idiom2#": 0}]


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (ROW, ROW, "two questions have the id 'q'"),
        (ROW, RACE, "some questions have choices"),
        (ROW, ROW | {"id": "r", "answers": None}, "no answer, unlike"),
        (ROW, ROW | {"context": " "}, "passage is empty"),
        (ROW, ROW | {"context": "a" * 100_001}, "limit of 100,000"),
        (ROW, ROW | {"question": 5}, 'no "question"'),
        (ROW, ROW | {"is_impossible": True}, "is_impossible is true"),
        (ROW, ROW | {"answers": [{"text": "Bo", "answer_start": "x"}]}, "whole number"),
        (RACE, RACE | {"answer": "C"}, "none of the 2 choices"),
        (RACE, RACE | {"options": ["a"], "answer": "A"}, "from 2 to 26"),
        (RACE, {"context": "c", "question": "?", "choices": [1, 2], "answer": 1}, "another's"),
        (ROW, ROW | {"id": "r", "answers": [""]}, "id 'r': an answer is empty"),
        (CHID, CHID | {"content": "前"}, "no blank"),
    ],
)
def test_a_bad_question_is_refused_with_its_line(tmp_path, first, second, cause):
    with pytest.raises(WlmError, match=f"file, line 2: .*{cause}"):
        read_utterances(write(tmp_path / "file", first, second))


def test_a_passage_is_pre_training_text_once(tmp_path):
    path = write(tmp_path / "file", RACE, RACE | {"question": "Who met?"})
    assert list(read_sentences(path)) == [CONTEXT, "Who left?", "B", "Bo", "Who met?", "B", "Bo"]


def test_a_cloze_is_pre_training_text_without_its_blanks(tmp_path):
    path = write(tmp_path / "file", CHID)
    assert [line for line in read_sentences(path) if line] == ["前", "后", "一", "二"]


def test_an_answer_with_no_offset_is_a_whole_word_and_a_row_keeps_its_split(tmp_path):
    row = {"question": "Who?", "context": "annual: ann left", "answer": "ann"}
    parts = read_dataset(write(tmp_path / "file", row | {"split": "train"}, row | {"split": "dev"}))
    assert [(part.split, part.utterances[0].question.located) for part in parts] == [
        ("train", (8, 11)),
        ("valid", (8, 11)),
    ]


@pytest.mark.parametrize("more", [{"meta": ROW}, {"question": "a", "context": "b"}])
def test_an_utterance_with_such_keys_beside_it_is_no_question(tmp_path, more):
    (read,) = read_utterances(write(tmp_path / "file", more | {"text": "hi", "label": "greet"}))
    assert read == Utterance(("hi",), intent="greet")


def test_the_format_flag_reads_a_file_that_is_not_recognised(tmp_path):
    path = write(tmp_path / "file", ROW | {"text": "hi"})
    (example,) = read_utterances(path, form=LabelledFormat.QUESTIONS)
    assert example.question.passage == CONTEXT


def test_predictions_are_matched_by_id(tmp_path, caplog):
    gold = read_questions(Source(write(tmp_path / "gold", RACE, RACE, RACE)))
    path = write(tmp_path / "made", {"id": 2, "label": "1"}, {"id": 0, "label": "a"})
    assert read_replies(Source(path), gold, "gold") == [{"label": 0}, None, {"label": 1}]
    assert "lacks 1 questions" in caplog.text
    for made, cause in (({"x": 1}, "answers none"), ({"0": 2}, "its number from 0")):
        with pytest.raises(WlmError, match=cause):
            read_replies(Source(write(path, made)), gold, "gold")


@needs_shared
@pytest.mark.parametrize(
    ("name", "count", "script", "repairs"),
    [
        ("reading/squad/dev-v2.0.half.json.xz", 6078, Script.SQUAD_2, 0),
        ("reading/cmrc2018/cmrc2018_dev.json.xz", 3219, Script.CMRC, 200),
        ("reading/cmrc2018/native_cmrc2018_trial.json.xz", 1002, Script.CMRC, 2),
        ("reading/race/test_middle.jsonl.xz", 1436, None, 0),
        ("reading/c3/c3-d-dev.json.xz", 1825, None, 0),
        ("clue/chid/test_public.json.xz", 2002, None, 0),
    ],
)
def test_real_files_are_read_whole(name, count, script, repairs):
    (part,) = read_dataset(SHARED / name)
    assert (len(part.utterances), part.repairs.total()) == (count, repairs)
    assert script in (None, part.utterances[0].question.script)
