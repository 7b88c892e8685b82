import hashlib
from collections import Counter
from pathlib import Path

from fairseq_wlm.formats.labelled.dataset import Part
from fairseq_wlm.formats.labelled.slot_values import SlotValues
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.workflows.fit.folder import data_digest

STORED = (
    '[["train", [{"words": ["Al", "s"], "tags": ["B-name", "O"], "intent": "call", "second": null, '
    '"score": null, "written": "Als", "question": null}], {"lookups": {"name": ["Bo"]}, '
    '"lookup_files": {}, "regexes": {}, "synonyms": {}, "inline": {}}]]'
)


def test_the_digest_of_data_is_the_one_that_stored_folders_hold():
    utterance = Utterance(("Al", "s"), ("B-name", "O"), "call", written="Als")
    values = SlotValues(lookups={"name": ["Bo"]})
    part = Part("train", Path(), None, [utterance], Counter(), values=values)
    assert data_digest([part]) == hashlib.sha256(STORED.encode()).hexdigest()
