import json

import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.transcripts import TranscriptFormat
from fairseq_wlm.formats.transcripts.pairing import read_pairs
from fairseq_wlm.text.words import split_words
from support import write_files

KALDI = "a_1 play, jazz\na_2 stop\na_3 uh oh\n"
EXPECTED = [("play, jazz", "pay, jazz"), ("stop", ""), ("uh oh", "oh")]


def paired(folder, reference, hypotheses, **options):
    for name, content in (("ref", reference), ("hyp", hypotheses)):
        if isinstance(content, str):
            (folder / name).write_text(content)
        else:
            write_files(folder / name, **content)
    pairs = read_pairs(folder / "ref", folder / "hyp", **options)
    return [
        (" ".join(pair.reference_utterance.words), " ".join(split_words(pair.best_hypothesis)))
        for pair in pairs
    ]


@pytest.mark.parametrize(
    "hypotheses",
    [
        "a_3 oh\n\na_2\na_1\tpay,  jazz",
        "a_3|oh\na_2|\na_1|pay, jazz",
        "oh (a_3 -12)\n(a_2 0)\npay, jazz (a_1 -7)\n",
        "oh (a_3)\n(a_2)\npay, jazz (a_1)\n",
        'id,text\na_3,oh\na_2,\na_1,"pay, jazz"\n',
        'a_3,oh\na_2,\na_1,"pay, jazz"\n',
        "Results\n\nScore;Hypothesis;Utt ID\n1;oh;a_3\n;;\n2;;a_2\n3;pay, jazz;a_1\n",
        "file\ttext\nx/a_3.wav\toh\nx/a_2.wav\nx/a_1.wav\tpay, jazz\n",
        json.dumps({"a_3": "oh", "a_2": {"text": ""}, "a_1": "pay, jazz"}, indent=1),
        '{"id":"a_3","text":"oh"}\n{"id":"a_2","text":""}\n{"id":"a_1","text":"pay, jazz"}',
        "pay, jazz\n\noh\n \n\n",
        {"a_1_txt": " pay,\njazz", "a_2_txt": "", "a_3_txt": "oh"},
    ],
)
def test_every_form_gives_the_same_pairs(tmp_path, hypotheses):
    # write_files turns each _ of a name into a full stop.
    reference = KALDI if isinstance(hypotheses, str) else KALDI.replace("_", ".")
    assert paired(tmp_path, reference, hypotheses) == EXPECTED


def test_whispers_folder_is_matched_by_number_with_a_split(tmp_path):
    split = {"seq_in": "".join(f"word {n}\n" for n in range(11)), "label": "x\n" * 11}
    files = {f"u{n}_json": json.dumps({"text": f" Word {n}.", "segments": []}) for n in range(11)}
    files |= {"u0_srt": "1\n00:00", "u0_txt": "other"}
    assert paired(tmp_path, split, files) == [(f"word {n}", f"Word {n}.") for n in range(11)]


@pytest.mark.parametrize(
    ("reference", "expected"),
    [("a b\n", [("a b", "A. B.")]), ("a\nb\n", [("a", "A."), ("b", "B.")])],
)
def test_one_file_of_whispers_is_an_utterance_or_its_segments(tmp_path, reference, expected):
    result = {"text": " A. B.", "segments": [{"id": 0, "text": " A."}, {"id": 1, "text": " B."}]}
    assert paired(tmp_path, reference, json.dumps(result)) == expected


@pytest.mark.parametrize(
    "both",
    [
        "id,reference,hypothesis\nu1,a,b\nu2,c,\n",
        "hyp;ref\nb;a\n;c\n",
        '{"text": "a", "pred_text": "b"}\n{"text": "c", "pred_text": null}',
    ],
)
def test_one_file_may_hold_both_sides(tmp_path, both):
    assert paired(tmp_path, both, both) == [("a", "b"), ("c", "")]


@pytest.mark.parametrize("ids", [("u7", "u3"), ("1", "2"), ("sp#1", "sp#2"), ("[a_1]", "[b_2]")])
def test_shuffled_ids_are_ids(tmp_path, ids):
    pairs = paired(tmp_path, "{} on\n{} off\n".format(*ids), "{1} of\n{0} an\n".format(*ids))
    assert pairs == [("on", "an"), ("off", "of")]


@pytest.mark.parametrize("words", [("play", "stop"), ("2", "5"), ("mp3", "b12"), ("7pm", "9pm")])
def test_shuffled_first_words_are_words(tmp_path, words):
    one, other = (f"{word} it" for word in words)
    assert paired(tmp_path, f"{one}\n{other}", f"{other}\n{one}") == [(one, other), (other, one)]


@pytest.mark.parametrize(
    "places",
    [
        [{"audio_filepath": "a/1.wav"}, {"audio_filepath": "b/1.wav"}],
        [{"audio_filepath": "a.wav", "offset": 0}, {"audio_filepath": "a.wav", "offset": 2.5}],
    ],
)
def test_a_manifests_utterances_may_share_a_name_or_a_file(tmp_path, places):
    said = [{**place, "text": text} for place, text in zip(places, "ab", strict=True)]
    heard = [{**each, "text": each["text"] * 2} for each in reversed(said)]
    for each in heard:
        each["audio_filepath"] = "/elsewhere/" + each["audio_filepath"]
    sides = ("\n".join(map(json.dumps, side)) for side in (said, heard))
    assert paired(tmp_path, *sides) == [("a", "aa"), ("b", "bb")]


def test_cues_are_paired_only_if_their_times_agree(tmp_path):
    srt = "1\n00:00:01,000 --> 00:00:0{}\n{}\n\n2\n00:00:05,000 --> 00:00:06,000\n{}\n".format
    said = srt("3,000", "a b", "c")
    assert paired(tmp_path, said, srt("3,000", "a", "c")) == [("a b", "a"), ("c", "c")]
    assert paired(tmp_path, said, srt("2,000", "a", "b c")) == [("a b c", "a b c")]
    assert paired(tmp_path, "a\nb\nc\n", said) == [("a b c", "a b c")]


@pytest.mark.parametrize("name", ["ref", "correct", "prediction"])
def test_a_column_of_links_or_ticks_is_no_reference(tmp_path, name):
    table = f"text,{name}\nplay jazz,yes\nstop it,no\n"
    assert paired(tmp_path, table, table) == [("play jazz",) * 2, ("stop it",) * 2]


def test_a_pair_unpacks(tmp_path):
    write_files(tmp_path, ref="a b", hyp="a c")
    (pair,) = read_pairs(tmp_path / "ref", tmp_path / "hyp")
    assert (pair.name, pair.reference, pair.hypotheses) == ("1", "a b", ("a c",))


def test_a_split_may_have_ids(tmp_path):
    split = {"seq_in": "on\noff\n", "label": "x\ny\n", "id": "lamp\nfan\n"}
    assert paired(tmp_path, split, "fan of\nlamp an\n") == [("on", "an"), ("off", "of")]


def test_sentences_that_begin_with_numbers_are_not_keyed(tmp_path):
    assert paired(tmp_path, "7 am\n9pm please\n", "7 a m\n9pm\n\n\n")[1] == ("9pm please", "9pm")
    plain = dict.fromkeys(("reference_format", "hypotheses_format"), TranscriptFormat.PLAIN)
    assert paired(tmp_path, "dc10 seats", "dc9 seats", **plain) == [("dc10 seats", "dc9 seats")]


@pytest.mark.parametrize(
    ("reference", "hypotheses", "message"),
    [
        (KALDI, "a_1 x\na_3 y\nb_9 z\n", r"hyp lacks a_2; .*ref lacks b_9"),
        ("a\nb\nc\n", "a\nb\n", "ref has 3 utterances and .*hyp has 2"),
        (KALDI, "a_1 x\na_2 y\na_1 z\n", "line 3: the id 'a_1' is also on line 1"),
        (KALDI, "x (a_1)\ny (a_2)\nz\n", "line 3: no id"),
        (KALDI, "id,text\na_1,x, y\n", "line 2: 3 cells"),
        (KALDI, 'id,text\na_1,"x\na_2,y\n', "line 2: a quoted cell"),
        (KALDI, '{"id": "a_1", "text": "x"}\n{"id": "a_2"}\n', "line 2: no text"),
        ("a\nb\n", "s1_x a\ns2_y b\n", "--by-order"),
        ("a\nb\nc\n", "u1 a\nu3 b\n", "lacks number 2"),
        (KALDI, "a_1\tx\t0.9\n", "line 1: several columns"),
        ("a\nb\n", '{"text": "a", "hyp": "a"}\n{"text": "b"}', 'line 2: .* under "hyp"'),
        ("a\n", {"u1_wav": ""}, "no u1.txt"),
        ("\n", "\n", "hold no words"),
        ("a", "", "hyp has no utterances"),
    ],
)
def test_a_mismatch_is_named(tmp_path, reference, hypotheses, message):
    with pytest.raises(WlmError, match=message):
        paired(tmp_path, reference, hypotheses)
