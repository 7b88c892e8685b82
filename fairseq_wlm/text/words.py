"""What counts as the same text, however it was saved."""

import unicodedata


def composed(text: str) -> str:
    """With each accent and its letter as one character."""
    return unicodedata.normalize("NFC", text)


def split_words(text: str) -> tuple[str, ...]:
    return tuple(composed(text).split())


def tidy(text: str) -> str:
    return " ".join(split_words(text))
