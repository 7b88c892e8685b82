"""The search, on a scripted decoder."""

from types import SimpleNamespace

import numpy as np

from fairseq_wlm.runtime.listening.search import Search, run


def search_for(script, most_tokens=444):
    """The best hypothesis, where each token is a byte and the decoder follows `script`."""
    end = 256
    whisper = SimpleNamespace(
        pieces=[bytes([each]) for each in range(end)],
        prompt=[end + 1],
        end=end,
        suppressed=[],
        suppressed_first=[],
        most_tokens=most_tokens,
    )
    upcoming = iter(script.encode())

    def step(tokens, parents):
        logs = np.full((len(tokens), end + 2), -50, np.float32)
        logs[:, next(upcoming, end)] = 0
        return logs

    search = Search(whisper, width=5)
    run(whisper, SimpleNamespace(step=step), [search])
    return search.results[0]


def test_a_script_with_many_tokens_to_a_word_is_not_cut_short():
    malayalam = "അടുക്കളയിലെ ലൈറ്റ് ഓഫ് ചെയ്ത് കിടപ്പുമുറിയിലെ ഫാൻ ഓണാക്കുക"
    best = search_for(malayalam)
    assert len(best.tokens) > 150
    assert best.is_finished and " ".join(best.words) == malayalam


def test_a_loop_and_the_last_position_end_a_hypothesis_as_unfinished():
    looped = search_for("thank you. " * 100)
    assert not looped.is_finished and len(looped.tokens) < 60
    assert not search_for("turn on the lamp", most_tokens=5).is_finished
    assert search_for("call 5 5 5 5 5 1 2").is_finished
