import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import read_utterances
from fairseq_wlm.runtime.predictions import describe
from fairseq_wlm.text.utterance import Utterance
from support import write_files


def test_an_empty_utterance_keeps_its_row(tmp_path):
    write_files(tmp_path, seq_in="to  oslo \n\n\n", seq_out="O B-city\n\n", label="go\nstop")
    assert read_utterances(tmp_path) == [
        Utterance(("to", "oslo"), ("O", "B-city"), "go"),
        Utterance((), (), "stop"),
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"seq_out": "O\nO\n"}, "seq.out, line 2: 1 tags for 2 words"),
        ({"seq_out": "O\nO city\n"}, "seq.out, line 2: 'city' is not an IOB tag"),
        ({"label": "\nb\n"}, "label, line 1: no intent"),
        ({"label": "a\n"}, "seq.in has 2 lines, label has 1 lines"),
        ({}, "has no labels"),
    ],
)
def test_a_bad_split_is_refused(tmp_path, files, message):
    with pytest.raises(WlmError, match=message):
        read_utterances(write_files(tmp_path, seq_in="a\nb c\n", **files))


def test_slot_offsets_refer_to_the_text_as_given():
    text = " to  St.\tLouis now"
    labelled = Utterance(tuple(text.split()), ("O", "B-city", "I-city", "O"))
    slots = describe(text, labelled, None)["slots"]
    assert slots == [{"name": "city", "value": "St.\tLouis", "start": 5, "end": 14}]
