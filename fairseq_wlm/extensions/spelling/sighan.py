"""Readers of the files of the SIGHAN bake-offs in Chinese spelling check."""

import re
from collections.abc import Iterable

from fairseq_wlm.errors import LineError, WlmError
from fairseq_wlm.extensions.spelling.sighan_formats import TEST_LINE
from fairseq_wlm.formats.lines import shown_name
from fairseq_wlm.formats.source import Source
from fairseq_wlm.text.transcript import Transcript

ANSWER = re.compile(r"\s*[\w-]+\s*,\s*(0|\d+\s*,\s*[^\s,](\s*,\s*\d+\s*,\s*[^\s,])*)[\s,]*")
_PASSAGE = re.compile(r'<PASSAGE id="([^"<]+)">([^<]*)</PASSAGE>')
_MISTAKE = re.compile(
    r'<MISTAKE id="([^"<]+)" location="(\d{1,9})">\s*'
    r"<WRONG>([^<]*)</WRONG>\s*<CORRECTION>([^<]*)</CORRECTION>"
)

Answers = dict[str, set[tuple[int, str]]]  # By id: each correction's position and character.


def holds_answers(source: Source) -> bool:
    """Whether it is a file of truths or of a system's results."""
    lines = source.lines if source.has_lines else ()
    return bool(ANSWER.fullmatch(next(filter(str.strip, lines), "")[:10_000]))


def read_answers(source: Source) -> Answers:
    """Read lines of `id, 0`, or of `id, position, character, ...` with positions from 1."""
    answers: Answers = {}
    for number, line in enumerate(source.lines, 1):
        if not line.strip():
            continue
        id_, *cells = line.replace(",", " ").split() or [""]
        if not ANSWER.fullmatch(line) or id_ in answers:
            problem = "not an answer, or a second one. Write `id, 0` or `id, position, character`."
            raise LineError(source.path, number, problem)
        answers[id_] = set(zip(map(int, cells[::2]), cells[1::2], strict=False))
    return answers


def require_same_ids(
    ids: Iterable[str], source: Source, other_ids: Iterable[str], other: Source
) -> None:
    if odd := sorted({*ids} ^ {*other_ids}):
        raise WlmError(f"only one of {source} and {other} has {odd[0]}. Give both the same ids.")


def read_test_input(source: Source) -> list[Transcript]:
    """Read lines of `(pid=A2-0011-1)` and a sentence."""
    found = []
    for number, line in enumerate(map(str.strip, source.lines), 1):
        if match := TEST_LINE.fullmatch(line):
            found.append(Transcript((match[2].strip(),), id=match[1], line=number))
        elif line:
            problem = "no id, though other lines seem to have one. Add one, or add --plain."
            raise LineError(shown_name(source.path), number, problem)
    return found


def read_test_pairs(source: Source, truth: Source) -> list[Transcript]:
    """Read the test input, with the reference that the answers in `truth` make of each sentence."""
    test, answers, pairs = read_test_input(source), read_answers(truth), []
    require_same_ids([each.id for each in test], source, answers, truth)
    for each in test:
        characters = list(each.best_hypothesis)
        for position, character in answers[each.id]:
            if not 0 < position <= len(characters):
                problem = f"{truth} corrects position {position}, beyond its end. Correct that."
                raise LineError(source.path, each.line, problem)
            characters[position - 1] = character
        pairs.append(Transcript(each.hypotheses, "".join(characters)))
    return pairs


def read_essays(source: Source) -> list[Transcript]:
    """Read the training data's SGML, in which a mistake's location is anywhere in its phrase."""
    path, text = source.path, "\n".join(source.lines)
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
    return [Transcript((noisy[id_],), "".join(correct[id_])) for id_ in noisy]
