"""Sounds of hesitation. None of them may mean yes or no, as `mhm` and `嗯` may."""

_ANY_LANGUAGE = {
    *("ah", "ahh", "erm", "hm", "hmm", "hmmm", "uh", "uhh", "uhm", "umm", "ummm"),
    *("äh", "ähm", "öh", "öhm", "ehm", "euh"),
    *("呃", "额", "えー", "えーと", "えっと", "えーっと", "あのー", "うーん"),
}
_ENGLISH = _ANY_LANGUAGE | {"eh", "er", "err", "um"}  # In Portuguese, `um` means 1.


def is_hesitation(word: str, language: str) -> bool:
    """Whether a case-folded word without punctuation is only a hesitation."""
    return word in (_ENGLISH if language.startswith("en") else _ANY_LANGUAGE)
