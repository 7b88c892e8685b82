"""Exact match and F1 of an answer, by the rules of SQuAD's and CMRC's official scripts."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from fairseq_wlm.extensions.questions.question import Question, Script
from fairseq_wlm.extras import require_extra

_NO_ASCII_MARKS = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")
# CMRC's own list, which leaves in the ASCII comma and full stop, and the opening single quote.
_NO_CMRC_MARKS = str.maketrans(
    "",
    "",
    "-:_*^/\\~`+=\u00b7\u2019\u201c\u201d\u3001\u3002\u300a\u300b\u300c\u300d\u300e\u300f"
    "\uff01\uff08\uff09\uff0c\uff0d\uff1a\uff1b\uff1f\uff5e",
)
_HAN = re.compile("([\u4e00-\u9fa5])")


def require_scorer(questions: Sequence[Question]) -> None:
    """Refuse questions that cannot be scored here. Call it before any long work on them."""
    if any(each.script is Script.CMRC and each.answers for each in questions):
        require_extra("cmrc")


def compare_answer(question: Question, given: str) -> tuple[bool, float]:
    """Exact match and F1, each against the right answer that is best for it."""
    right = [answer.text for answer in question.answers or ()]
    if question.script is Script.CMRC:
        return _as_cmrc(right, given) if right else (not given.strip(), float(not given.strip()))
    found, wanted = _squad_words(given), list(map(_squad_words, right))
    if question.script is Script.SQUAD_2:
        wanted = [words for words in wanted if words] or [[]]
        if not found:
            return [] in wanted, float([] in wanted)
    shared = ((Counter(words) & Counter(found)).total() for words in wanted)
    return found in wanted, max(_f1(n, w, found) for n, w in zip(shared, wanted, strict=True))


def _squad_words(text: str) -> list[str]:
    return _ARTICLES.sub(" ", text.lower().translate(_NO_ASCII_MARKS)).split()


def _as_cmrc(right: Sequence[str], given: str) -> tuple[bool, float]:
    """CMRC's exact match and F1. The F1 counts the longest run of words in common."""
    bare, *wanted = (text.lower().strip().translate(_NO_CMRC_MARKS) for text in (given, *right))
    found, scores = _cmrc_words(bare), []
    for words in map(_cmrc_words, wanted):
        run = SequenceMatcher(None, words, found, autojunk=False).find_longest_match()
        scores.append(_f1(run.size, words, found))
    return bare in wanted, max(scores)


def _cmrc_words(text: str) -> list[str]:
    """Each Chinese character, and NLTK's words of what lies between them."""
    from nltk.tokenize import PunktSentenceTokenizer, word_tokenize  # Slow to import.

    # Untrained, since NLTK's English model is a separate download.
    cut = PunktSentenceTokenizer().tokenize
    words = []
    for part in filter(None, _HAN.split(text)):
        if part.isalnum() and len(part) == 1:
            words.append(part)
        else:
            words += (
                word for each in cut(part) for word in word_tokenize(each, preserve_line=True)
            )
    return words


def _f1(shared: int, wanted: Sequence[str], found: Sequence[str]) -> float:
    return 2 * shared / (len(wanted) + len(found)) if shared else 0.0
