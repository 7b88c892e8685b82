import shlex
import sys

import numpy as np
import pytest

from fairseq_wlm import WlmError
from fairseq_wlm.recogniser.speech.recognisers import Command

SILENCE = np.zeros(160, np.float32)


def running(program):
    return Command(shlex.join([sys.executable, "-S", "-c", program]))


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("import sys; print('loading', file=sys.stderr)", "empty line. Its output ends: 'loading"),
        ("print('{oops')", "JSON that is not valid"),
        ("""print('{"error": "quota"}')""", "no n-best list"),
        ("""print('[{"text": "a latte"}]')""", "no n-best list"),
        ("""print('{"hypotheses": ["a", "b"], "scores": [1]}')""", "has a length of 1, not 2"),
    ],
)
def test_a_command_with_no_answer_shows_its_output(program, message):
    with pytest.raises(WlmError, match=message):
        running(program)(SILENCE)


@pytest.mark.parametrize("nothing", ["", "[]", '{"text": ""}'])
def test_a_command_may_hear_nothing_but_not_for_ever(nothing):
    deaf = running(f"print({nothing!r})")
    assert [deaf(SILENCE).hypotheses for _ in range(7)] == [("",)] * 7
    with pytest.raises(WlmError, match="heard nothing 8 times in a row"):
        deaf(SILENCE)
