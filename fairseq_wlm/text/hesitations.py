"""What a transcript holds beside speech: hesitations, and a recogniser's tags for other sounds."""

import re

# As in `[BLANK_AUDIO]`, `(wind blowing)`, `*laughs*` and `<noise>`. One with a digit may be a
# value, such as an area code. Whisper writes musical notes for a tune.
_SOUND_TAG = re.compile(
    r"\[[^\[\]\d]*\]|\([^()\d]*\)|<[^<>\d]*>|\*[^*\d]+\*"
    r"|\uff08[^\uff08\uff09\d]*\uff09|\u3010[^\u3010\u3011\d]*\u3011|[\u2669-\u266c\U0001f3b5\U0001f3b6]"
)
# None of these may mean yes or no, as `mhm` and `嗯` may.
_ANY_LANGUAGE = {
    *("ah", "ahh", "erm", "hm", "hmm", "hmmm", "uh", "uhh", "uhm", "umm", "ummm"),
    *("äh", "ähm", "öh", "öhm", "ehm", "euh"),
    *("呃", "额", "えー", "えーと", "えっと", "えーっと", "あのー", "うーん"),
}
_ENGLISH = _ANY_LANGUAGE | {"eh", "er", "err", "um"}  # In Portuguese, `um` means 1.


def is_hesitation(word: str, language: str) -> bool:
    """Whether a case-folded word without punctuation is only a hesitation."""
    return word in (_ENGLISH if language.startswith("en") else _ANY_LANGUAGE)


def without_sound_tags(text: str) -> str:
    """The text with a space for each tag that names a sound, or silence."""
    return _SOUND_TAG.sub(" ", text)
