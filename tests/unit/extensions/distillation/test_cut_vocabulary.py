import pytest
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, SentencePieceUnigramTokenizer
from tokenizers import Tokenizer as Backend

from fairseq_wlm.extensions.distillation.vocabulary import choose_pieces, cut_tokenizer

GERMAN = "schalte das licht im schlafzimmer aus und schliesse die rechnung nicht schlecht"
SPANISH = "apaga las luces del dormitorio y cierra la cuenta por favor ahora mismo"
RUSSIAN = "выключи свет спальне пожалуйста"
DOMAIN = ["schalte das licht aus", "die nacht ist schlicht"]
SYMBOLS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]


@pytest.fixture(params=["wordpiece", "bpe", "unigram"])
def whole(request):
    lines = [GERMAN, SPANISH, RUSSIAN, *DOMAIN] * 5
    if request.param == "wordpiece":
        made = BertWordPieceTokenizer()
        made.train_from_iterator(lines, 2000, show_progress=False)
    elif request.param == "bpe":
        made = ByteLevelBPETokenizer()
        made.train_from_iterator(lines, 2000, special_tokens=SYMBOLS, show_progress=False)
    else:
        made = SentencePieceUnigramTokenizer()
        options = {"special_tokens": SYMBOLS, "unk_token": "<unk>", "show_progress": False}
        made.train_from_iterator(lines, 2000, **options)
    return Backend.from_str(made.to_str())


def test_the_domain_keeps_its_pieces_and_other_words_are_spelled_out(whole):
    size = len(choose_pieces(whole, DOMAIN, size=10_000)) - 3
    kept = choose_pieces(whole, DOMAIN, size)
    assert len(kept) == size
    cut = Backend.from_buffer(cut_tokenizer(whole, kept).model)
    assert [cut.id_to_token(new) for new in range(len(kept))] == list(map(whole.id_to_token, kept))
    for text in DOMAIN:
        assert cut.encode(text).tokens == whole.encode(text).tokens
    assert cut.decode(cut.encode("lesen dachfenster").ids) == "lesen dachfenster"
    assert not any("свет" in cut.decode([each]) for each in range(len(kept)))


def test_pieces_that_look_like_the_language_come_before_commoner_ones():
    words = ["cuando", "tiempo", "schlecht", "nicht"]
    pieces = ["[UNK]", "[SEP]", "[CLS]", *(f"x{n}" for n in range(100)), *words]
    whole = BertWordPieceTokenizer({piece: id_ for id_, piece in enumerate(pieces)})
    backend = Backend.from_str(whole.to_str())
    texts = ["schlacht nacht", "schleichte"]
    ranked = [{*choose_pieces(backend, texts, size)} for size in range(4, len(pieces) + 1)]
    first_kept = {w: next(n for n, e in enumerate(ranked) if pieces.index(w) in e) for w in words}
    assert first_kept["schlecht"] < first_kept["cuando"]


def test_a_script_with_thousands_of_characters_keeps_them_before_longer_pieces():
    characters = [chr(0x4E00 + number) for number in range(900)]
    pieces = ["[UNK]", "[SEP]", "[CLS]", *(f"word{n}" for n in range(2000)), *characters]
    whole = BertWordPieceTokenizer({piece: id_ for id_, piece in enumerate(pieces)})
    kept = choose_pieces(Backend.from_str(whole.to_str()), characters[:3], size=1000)
    assert {*characters} <= {pieces[each] for each in kept}


def test_a_merged_piece_keeps_the_merges_that_lead_to_it():
    made = ByteLevelBPETokenizer()
    made.train_from_iterator(
        [GERMAN, SPANISH] * 5, 2000, special_tokens=SYMBOLS, show_progress=False
    )
    whole = Backend.from_str(made.to_str())
    size = next(
        n
        for n in range(150, 400)
        if whole.encode(" schlafzimmer").ids[0] in choose_pieces(whole, [" schlafzimmer"], n)
    )
    cut = cut_tokenizer(whole, choose_pieces(whole, [" schlafzimmer"], size))
    assert len(cut.encode_word("schlafzimmer", "later")) == 1
