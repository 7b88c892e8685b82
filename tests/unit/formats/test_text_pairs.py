import json
import subprocess
import sys

import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import ReadAs
from fairseq_wlm.formats.transcripts.text_pairs import read_text_pairs
from fairseq_wlm.text.transcript import Transcript
from support import SHARED, needs_shared, write_files

NOISY, CORRECT = ["朋唷好", "好, 好"], ["朋友好", "好, 好"]
ESSAY = """<ESSAY title="x"><TEXT>
<PASSAGE id="a">朋唷好</PASSAGE>
<PASSAGE id="b">好, 好</PASSAGE>
</TEXT>
<MISTAKE id="a" location="2">
<WRONG>朋唷</WRONG>
<CORRECTION>朋友</CORRECTION>
</MISTAKE></ESSAY>"""


@pytest.mark.parametrize(
    "files",
    [
        {"a": "朋唷好\t朋友好\n\n好,  好\t好, 好"},
        {"a": 'Pairs\nCorrect;Noisy\n朋友好;朋唷好\n"好, 好";好, 好\n'},
        {"a_error": "\n".join(NOISY), "a_correct": "\n".join(CORRECT)},
        {"hyp_txt": "\n".join(NOISY), "seq_in": "\n".join(CORRECT)},
        {
            "a": json.dumps(
                [{"input": [n], "output": c} for n, c in zip(NOISY, CORRECT, strict=True)]
            )
        },
        {
            "a": '{"noisy": "朋唷好", "text": "朋友好"}\n'
            '{"nbest": [{"text": "好, 好"}], "ref": "好, 好"}'
        },
        {"Input": "(pid=a)\t朋唷好\n(pid=b)\t好, 好", "Truth": "b, 0 \na, 2, 友"},
        {"a": ESSAY},
        {"a": "ground_truth\tprediction\n朋友好\t朋唷好\n好, 好\t好, 好"},
        {"a": '朋唷好\t朋友好\n"好, 好"\t"好, 好"'},
        {"a": "text\ttarget\tscore\n朋唷好\t朋友好\t1\n好, 好\t好, 好\t2"},
        {"a": "reference\tasr\n朋友好\t朋唷好\n好, 好\t好, 好"},
        {"a": 'source,text,reference\n1.wav,朋唷好,朋友好\n2.wav,"好, 好","好, 好"'},
    ],
)
def test_every_form_gives_the_same_pairs(tmp_path, files):
    path = write_files(tmp_path, **files) / next(iter(files)).replace("_", ".")
    assert read_text_pairs(path) == [
        Transcript((n,), c) for n, c in zip(NOISY, CORRECT, strict=True)
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a": "x\ty\nx\ty\tz\n"}, "line 2: not two columns"),
        ({"a": "reference\tmine\na b\ta c\n"}, "line 1: a header that we do not know"),
        ({"a": "gt\tsystem\na b\ta c\n"}, "line 1: a header .* --columns"),
        ({"a": "What was said\tWhat was heard\na b\ta c\n"}, "line 1: a header .* --columns"),
        ({"a": '{"transcript": "a", "text": "b"}'}, "--columns text,transcript or"),
        ({"a": "text,output\na,b"}, "--columns text,output or"),
        ({"a": "id,text,mine\n1,a,b"}, "only one side .* --columns"),
        ({"a": json.dumps({"nbest": ["a"] * 1001, "ref": "a"})}, "over the limit of 1,000"),
        ({"a": "utt1\ta b\nutt2\tc\n"}, "holds ids"),
        ({"a": "noisy\tcorrect\na\tb\nTotal\n"}, "line 3: the row has no correct"),
        ({"a": "just text\n"}, "name the correct side"),
        ({"a_error": "x\ny\n", "a_correct": "x\n"}, "has 1 utterances and .* has 2"),
        ({"a": '[{"input": ["x"], "output": "x"},\n{"input": ["x"]}]'}, "line 2: record 2 has no"),
        ({"a": '{"input": [3], "output": "x"}'}, "line 1: no hypotheses"),
        ({"Input": "(pid=a) 好", "Truth": "a, 2, 友"}, "beyond its end"),
        ({"Input": "(pid=a) 好", "Truth": "a, 0\nb, 0"}, "only one of .* has b"),
        ({"a": ESSAY.replace("<WRONG>朋", "<WRONG>好")}, "line 5: '好唷' is not at 2"),
    ],
)
def test_bad_pairs_are_refused(tmp_path, files, message):
    with pytest.raises(WlmError, match=message):
        read_text_pairs(write_files(tmp_path, **files) / next(iter(files)).replace("_", "."))


@pytest.mark.parametrize(
    "text",
    ['{"transcript": "a", "text": "b"}', "Title\n\nText;Transcript\nb;a", "transcript\ttext\na\tb"],
)
def test_named_columns_settle_the_sides(tmp_path, text):
    path = write_files(tmp_path, a=text) / "a"
    read_as = ReadAs.of_flags(False, "Transcript,text")
    assert read_text_pairs(path, read_as=read_as) == [Transcript(("a",), "b")]
    with pytest.raises(WlmError, match=r"mine.* --columns"):
        read_text_pairs(path, read_as=ReadAs.of_flags(False, "mine,text"))


def test_an_nbest_list_takes_its_references_from_another_file(tmp_path):
    lists = json.dumps([{"id": "u2", "hypotheses": ["b", "c"]}, {"id": "u1", "hypotheses": []}])
    write_files(tmp_path, lists=lists, said="u1 x\nu2 y\n")
    pairs = read_text_pairs(tmp_path / "lists", tmp_path / "said")
    assert pairs == [Transcript(("b", "c"), "y"), Transcript(("",), "x")]


@needs_shared
@pytest.mark.parametrize(
    ("name", "faulty"), [("SIGHAN15_CSC_TestInput.txt", 550), ("test15_error.txt", 541)]
)
def test_sighans_test_sets_have_their_known_numbers_of_faulty_sentences(name, faulty):
    pairs = read_text_pairs(SHARED / "sighan" / name)
    assert (len(pairs), sum(pair.best_hypothesis != pair.reference_text for pair in pairs)) == (
        1100,
        faulty,
    )


def test_sighans_files_are_recognised_after_a_plain_import(tmp_path):
    write_files(tmp_path, Input_txt="(pid=A1)\t我门好\n", Truth_txt="A1, 2, 们\n")
    program = (
        "import pathlib, sys, fairseq_wlm\n"
        "assert not {'chardet', 'numpy', 'torch'} & sys.modules.keys()\n"
        "from fairseq_wlm.formats.transcripts.text_pairs import read_text_pairs\n"
        "assert read_text_pairs(pathlib.Path('Input.txt'))[0].reference == '我们好'"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
