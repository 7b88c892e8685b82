import numpy as np
import pytest

from fairseq_wlm import WlmError
from fairseq_wlm.runtime.arguments import require_transcript


@pytest.mark.parametrize(
    ("given", "hypotheses", "scores"),
    [
        ({"text": "a", "id": 3}, ("a",), None),
        ({"text": "a", "hypotheses": ["b", "c"]}, ("b", "c"), None),
        ({"hypotheses": [], "scores": 0}, ("",), None),
        ({"hypotheses": ["a"], "scores": [float("nan")]}, ("a",), None),
        ({"hypotheses": ["a", "b"], "scores": [None, None]}, ("a", "b"), None),
        ({"hypotheses": np.array(["a", "b"]), "scores": np.float32([1, 2])}, ("a", "b"), [1, 2]),
    ],
)
def test_records_are_taken_as_recognisers_and_data_frames_give_them(given, hypotheses, scores):
    transcript = require_transcript(given)
    assert (transcript.hypotheses, transcript.scores) == (hypotheses, scores)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (["a", 3], "hypothesis 2, 3, is not text"),
        ({"hypotheses": "ab"}, "not a list of strings"),
        ({"hypotheses": ["a", "b"], "scores": [1]}, "one for each hypothesis"),
        ({"hypotheses": ["a", "b"], "scores": ["1", "2"]}, "finite score"),
        ({"hypotheses": ["a", "b"], "scores": [1, float("inf")]}, "finite score"),
        (["a"] * 1001, "limit of 1,000 hypotheses"),
    ],
)
def test_a_bad_record_is_told_the_cause(given, cause):
    with pytest.raises(WlmError, match=cause):
        require_transcript(given)
