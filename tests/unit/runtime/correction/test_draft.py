import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import BertWordPieceTokenizer

from fairseq_wlm.runtime.correction.draft import Draft, Repair, Speller
from fairseq_wlm.runtime.correction.edits import apply_edits
from fairseq_wlm.runtime.correction.labels import label_errors
from fairseq_wlm.runtime.correction.reading import Reading
from fairseq_wlm.text.alignment import align
from fairseq_wlm.text.tokenizers import HuggingFaceTokenizer
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.text.warp import Operation

PIECES = (
    "[PAD] [UNK] [CLS] [SEP] [MASK] to at bos aus ##ton ##tin p m pm uh i ' d st . ok 朋 友 唷 ， “"
)
VOCABULARY = Vocabulary.of_tokenizer(
    HuggingFaceTokenizer(
        BertWordPieceTokenizer({piece: n for n, piece in enumerate(PIECES.split())})
        .to_str()
        .encode()
    )
)
WORDS = Speller(VOCABULARY, Reading(marked_words=frozenset({"st."})))


def with_an_oracle(text, wanted, speller=WORDS):
    """Rounds in which the repairs are the training labels."""
    units = speller.reading.units(text)
    words = speller.read(units)
    draft = Draft([piece for word in words for piece in word])
    target = speller.reading.pieces(wanted, VOCABULARY)
    for _ in range(30):
        _, (operations,), (targets,) = label_errors([align(target, draft.ids)])
        labels = enumerate(zip(operations, targets, strict=True), -1)
        draft.repair([Repair(n, Operation(op), int(id_), 0.9) for n, (op, id_) in labels if op])
    edits = speller.edits(text, units, words, draft)
    assert all(text[edit["start"] : edit["end"]] == edit["original"] for edit in edits)
    assert all(edit["confidence"] == pytest.approx(0.9) for edit in edits)
    return apply_edits(text, edits)


SENTENCES = st.lists(st.sampled_from(["to", "boston", "austin", "p", "m", "pm", "i'd", "st."]))


@given(SENTENCES.map(lambda words: " ".join(words[:6])), SENTENCES.map(lambda w: " ".join(w[:6])))
def test_rounds_of_the_training_labels_restore_any_text(noisy, correct):
    assert with_an_oracle(noisy, correct) == correct


@pytest.mark.parametrize(
    ("text", "wanted", "expected"),
    [
        (" To  “Austin”,\tat P M! ", "to boston at pm", " To  “Boston”,\tat PM! "),
        ("Uh, to uh Boston uh.", "uh to boston", "Uh, to Boston."),
        ("uh “Austin” to", "boston to", "“Boston” to"),
        ("TO BOSTON", "i'd to boston at", "I'D TO BOSTON AT"),
        ("Uh, to, uh, Boston", "to boston", "to, Boston"),
        ("to uh\nAt—austin", "to at boston", "to\nAt—boston"),
        ("To Bóston'austin", "uh to boston'pm", "Uh To Bóston'pm"),
        ("at p. M to", "at pm to", "at p. M to"),
        ("to 😀 xyz 朋 austin", "to boston", "to 😀 xyz 朋 boston"),
        ("to Bo\u0301ston, uh", "to boston", "to Bo\u0301ston,"),
    ],
)
def test_what_is_not_edited_stays_as_it_was(text, wanted, expected):
    assert with_an_oracle(text, wanted) == expected


def test_among_characters_only_characters_change():
    speller = Speller(VOCABULARY, Reading(by_character=True))
    assert with_an_oracle("“OK 朋唷，𠮷 唷", "朋朋朋友朋朋友", speller) == "“OK 朋友，𠮷 友"
    assert {VOCABULARY.symbols[id_] for id_ in speller.writable.nonzero()[0]} == set("朋友唷")
