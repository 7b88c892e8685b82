"""The files of the SIGHAN bake-offs in Chinese spelling check, and confusion sets."""

import re
from collections.abc import Sequence
from pathlib import Path

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.formats.lines import LONGEST_JSON_LINE, read_lines
from fairseq_wlm.text.transcript import Transcript

ANSWER = re.compile(r"\s*[\w-]+\s*,\s*(0|\d+\s*,\s*[^\s,](\s*,\s*\d+\s*,\s*[^\s,])*)[\s,]*")
_PASSAGE = re.compile(r'<PASSAGE id="([^"<]+)">([^<]*)</PASSAGE>')
_MISTAKE = re.compile(
    r'<MISTAKE id="([^"<]+)" location="(\d{1,9})">\s*'
    r"<WRONG>([^<]*)</WRONG>\s*<CORRECTION>([^<]*)</CORRECTION>"
)

Answers = dict[str, set[tuple[int, str]]]


def holds_answers(path: Path) -> bool:
    lines = (line for _, line in read_lines(path, longest=LONGEST_JSON_LINE) if line.strip())
    return path.is_file() and bool(ANSWER.fullmatch(next(lines, "")[:10_000]))


def read_answers(path: Path) -> Answers:
    """`id, 0`, or `id, position, character, ...` with positions from 1."""
    answers: Answers = {}
    for number, line in read_lines(path):
        if not line.strip():
            continue
        id_, *cells = line.replace(",", " ").split() or [""]
        if not ANSWER.fullmatch(line) or id_ in answers:
            problem = "not an answer, or a second one. Write `id, 0` or `id, position, character`."
            raise LineError(path, number, problem)
        answers[id_] = set(zip(map(int, cells[::2]), cells[1::2], strict=False))
    return answers


def require_same_ids(one: Sequence[str], path: Path, other: Answers, other_path: Path) -> None:
    if odd := sorted({*one} ^ {*other}):
        raise WlmError(f"only one of {path} and {other_path} has {odd[0]}. Give both the same ids.")


def with_answers(path: Path, test: Sequence[Transcript], truth: Path) -> list[Transcript]:
    answers, pairs = read_answers(truth), []
    require_same_ids([each.id for each in test], path, answers, truth)
    for each in test:
        characters = list(each.best_hypothesis)
        for position, character in answers[each.id]:
            if not 0 < position <= len(characters):
                problem = f"{truth} corrects position {position}, beyond its end. Correct that."
                raise LineError(path, each.line, problem)
            characters[position - 1] = character
        pairs.append(Transcript(each.hypotheses, "".join(characters)))
    return pairs


def read_essays(path: Path, lines: Sequence[str]) -> list[tuple[str, str]]:
    """The training data's SGML. A mistake's location lies somewhere within its wrong phrase."""
    text = "\n".join(lines)
    noisy = {id_: passage.strip() for id_, passage in _PASSAGE.findall(text)}
    correct = {id_: list(passage) for id_, passage in noisy.items()}
    mistakes = list(_MISTAKE.finditer(text))
    if (len(noisy), len(mistakes)) != (text.count("<PASSAGE"), text.count("<MISTAKE")):
        raise WlmError(f"{path} has a broken or repeated <PASSAGE> or <MISTAKE>. Correct it.")
    for mistake in mistakes:
        id_, location, wrong, right = (part.strip() for part in mistake.groups())
        passage = noisy.get(id_, "")
        start = passage.find(wrong, max(int(location) - len(wrong), 0), int(location) + len(wrong))
        if start < 0 and passage.count(wrong) == 1:
            start = passage.find(wrong)
        if start < 0 or len(wrong) != len(right):
            raise LineError(
                path,
                text.count("\n", 0, mistake.start()) + 1,
                f"{wrong!r} is not at {location} in {id_}, or not as long as {right!r}. Mend it.",
            )
        for place, (old, new) in enumerate(zip(wrong, right, strict=True), start):
            if old != new:
                correct[id_][place] = new
    return [(noisy[id_], "".join(correct[id_])) for id_ in noisy]


def read_confusion_set(path: Path) -> dict[str, list[str]]:
    """A character, a colon or a tab, and those that it is mistaken for. Words need spaces."""
    confusions: dict[str, list[str]] = {}
    for number, line in read_lines(path):
        if line.strip() and not line.startswith("#"):
            word, *rest = re.split(r"[:,\s\uff1a]+", line.strip())
            if not rest:
                raise LineError(path, number, "not an entry. Write a character, `:` and others.")
            others = "".join(rest) if len(word) == 1 and not word.isascii() else rest
            confusions.setdefault(word, []).extend(filter(None, others))
    return confusions
