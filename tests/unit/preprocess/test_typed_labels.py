from collections import Counter
from pathlib import Path

import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.dataset import WHOLE, Part
from fairseq_wlm.preprocess.typed_labels import with_typed_labels
from fairseq_wlm.runtime.values.catalogue import Catalogue
from scripted import marked


def labelled(texts, **kinds):
    examples = [marked(text) for text in texts]
    part = Part(WHOLE, Path("nlu.yml"), None, examples, Counter())
    catalogues = {name: Catalogue(type=kind) for name, kind in kinds.items()}
    return with_typed_labels([part], examples, catalogues, "en")[0].utterances


def test_sums_get_the_label_of_the_one_money_slot():
    given = ["[100](amount)", "[5](amount)", "send $100 to [Tom](payee)", "pay [50 Cent](payee)"]
    wanted = [*given[:2], "send [$100](amount) to [Tom](payee)", given[3]]
    assert labelled(given, amount="money") == list(map(marked, wanted))


def test_a_type_with_no_labelled_example_is_left_to_be_found():
    assert labelled(["send $100"], amount="money") == [marked("send $100")]


def test_a_few_unlabelled_dates_are_taken_to_be_meant_so():
    given = ["book [friday](day)", "book [monday](day)", "how are you today"]
    assert labelled(given, day="date") == list(map(marked, given))


def test_a_number_is_labelled_only_beside_the_words_of_a_labelled_one():
    given = ["a table for [4](guests) people", "we are 6 people", "my iphone 7 broke"]
    wanted = [given[0], "we are [6](guests) people", given[2]]
    assert labelled(given, guests="number") == list(map(marked, wanted))


def test_sums_that_may_be_either_of_two_slots_are_named():
    given = ["over [$5](least)", "under [$9](most)", "around $7", "for ten dollars"]
    with pytest.raises(WlmError, match=r"nlu.yml: 2 values.*'\$7' in 'around \$7'.*least or most"):
        labelled(given, least="money", most="money")
