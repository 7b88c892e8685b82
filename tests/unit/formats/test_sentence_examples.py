import json

import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import read_utterances


def write(path, row):
    path.write_text(json.dumps(row))
    return path


def test_wsc_has_its_spans_marked_and_csl_is_a_pair(tmp_path):
    target = {"span1_index": 2, "span1_text": "舌头", "span2_index": 0, "span2_text": "它"}
    wsc = {"target": target, "label": "true", "text": "它是舌头。"}
    assert read_utterances(write(tmp_path / "wsc", wsc))[0].text == "[它]是_舌头_。"
    with pytest.raises(WlmError, match="line 1: span1_text is '舌头', which is not at"):
        read_utterances(write(tmp_path / "wsc", wsc | {"text": "它不是舌头。"}))
    csl = {"abst": "摘要", "keyword": ["甲", "乙"], "label": "1"}
    (pair,) = read_utterances(write(tmp_path / "csl", csl))
    assert (pair.text, pair.second, pair.intent) == ("甲; 乙", ("摘要",), "1")
