import random
import re
import shutil
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_wlm.errors import WlmError
from fairseq_wlm.metrics.word_errors import count_errors
from fairseq_wlm.text.alignment import align, align_words, origins_of_parts
from fairseq_wlm.text.iob import carry_tags, spans

sentences = st.lists(st.sampled_from("abcd"), max_size=9)


def counts(said, heard):
    errors = count_errors([align_words(said, heard)])
    return errors["substitutions"], errors["deletions"], errors["insertions"]


@pytest.mark.parametrize(
    ("said", "heard", "expected"),
    [
        ("", "uh", (0, 0, 1)),
        ("uh", "", (0, 1, 0)),
        ("a b c d e", "d e x y z", (0, 3, 3)),
        ("To caf\u00e9", "to cafe\u0301", (0, 0, 0)),
    ],
)
def test_known_counts(said, heard, expected):
    assert counts(said.split(), heard.split()) == expected


@pytest.mark.skipif(not shutil.which("sctk"), reason="NIST's sctk is not installed")
def test_each_alignment_is_sclites(tmp_path):
    rng = random.Random(0)
    lengths = [8] * 3000 + [400] * 5
    pairs = [[rng.choices("abcd", k=rng.randint(0, most)) for _ in "rh"] for most in lengths]
    for side, name in enumerate(("ref", "hyp")):
        lines = (f"{' '.join(pair[side])} (s_{number})\n" for number, pair in enumerate(pairs))
        (tmp_path / name).write_text("".join(lines))
    command = "sctk sclite -r ref trn -h hyp trn -i spu_id -o sgml stdout"
    report = subprocess.check_output(command.split(), cwd=tmp_path, text=True)
    paths = re.findall(r'<PATH id="\(s_(\d+)\)".*?>\n(.*?)\s*</PATH>', report, re.S)
    assert len(paths) == len(pairs)
    letters = {"NONE": "C", "RAND": "S", "DROP": "D", "INSERT": "I"}
    for number, path in paths:
        ours = [letters[step.operation.name] for step in align(*pairs[int(number)]).steps()]
        assert ours == [step[0] for step in path.split(":") if step]


@given(sentences, sentences)
def test_the_steps_hold_both_sentences(said, heard):
    steps = list(align(said, heard).steps())
    assert [step.said for step in steps if step.said] == said
    assert [step.heard for step in steps if step.heard] == heard


@given(st.data(), sentences, sentences)
def test_carried_tags_are_valid_and_keep_each_slot_that_has_a_word_left(data, said, heard):
    tag = st.sampled_from(["O", "B-x", "I-x", "B-y", "I-y"])
    tags = data.draw(st.lists(tag, min_size=len(said), max_size=len(said)))
    origins = align(said, heard).origins
    carried = carry_tags(tags, origins)
    assert len(carried) == len(heard)
    assert spans(carried) == spans(carried, strict=True)
    left = [span for span in spans(tags) if set(origins) & set(range(span.start, span.end))]
    assert [span.name for span in spans(carried)] == [span.name for span in left]


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("to uh new york", "O O B-c I-c"),
        ("to new uh york", "O B-c I-c I-c"),
        ("to york", "O B-c"),
        ("to knew york uh", "O B-c I-c O"),
    ],
)
def test_where_tags_go(heard, expected):
    origins = align(["to", "new", "york"], heard.split()).origins
    assert " ".join(carry_tags(["O", "B-c", "I-c"], origins)) == expected


def test_a_transcript_of_10000_words_takes_seconds_and_a_far_longer_one_is_refused():
    rng = random.Random(0)
    said = [rng.randrange(3000) for _ in range(10_000)]
    heard = [word if place % 10 else -1 for place, word in enumerate(said)]
    started = time.process_time()
    assert list(align(said, heard).origins) == list(range(10_000))
    assert time.process_time() - started < 5
    with pytest.raises(WlmError, match="too long to align"):
        align(said * 6, [-1] * 60_000)


@pytest.mark.parametrize(
    ("said", "heard", "origins"),
    [
        ("for today's news", "for today 's news", [0, 1, 1, 2]),
        ("a raincoat", "a uh rain co at", [0, -1, 1, 1, 1]),
        ("to boston", "to the boston on", [0, -1, 1, -1]),
    ],
)
def test_the_parts_of_a_word_share_its_origin(said, heard, origins):
    assert origins_of_parts(align_words(said.split(), heard.split())) == origins
