"""Whether an utterance is none of the requests that a labeler knows."""

from fairseq_wlm.runtime.requests.choosing import Choice
from fairseq_wlm.text.request import means_out_of_scope
from fairseq_wlm.text.words import comparable, strip_punctuation
from fairseq_wlm.values.domain import Domain

# Sounds of hesitation. Those that may mean yes or no, such as `mhm` and `嗯`, are not among them.
_FILLERS = {
    *("ah", "ahh", "erm", "hm", "hmm", "hmmm", "uh", "uhh", "uhm", "umm"),
    *("äh", "ähm", "öh", "öhm", "ehm", "euh"),
    *("呃", "额", "えー", "えーと", "えっと", "えーっと", "あのー", "うーん"),
}
_ENGLISH_FILLERS = _FILLERS | {"eh", "er", "um"}  # In Portuguese, `um` is one.


def is_out_of_scope(choice: Choice, intent: str | None, domain: Domain) -> bool:
    if means_out_of_scope(intent) or _says_nothing(choice.hypothesis.text, domain.language):
        return True
    heard = (each.tagged.embedding for each in (choice.hypothesis, *choice.rivals))
    embeddings = [each for each in heard if each is not None]
    if domain.scope is None or not embeddings:
        return False
    # The hypotheses' errors differ, so their mean is nearer to what was said.
    mean = sum(embeddings[1:], embeddings[0]) / len(embeddings)
    return domain.scope.distance(mean) > domain.scope.threshold


def _says_nothing(text: str, language: str) -> bool:
    fillers = _ENGLISH_FILLERS if language.startswith("en") else _FILLERS
    words = (comparable(strip_punctuation(word)) for word in text.split())
    return all(word in fillers for word in words if word)
