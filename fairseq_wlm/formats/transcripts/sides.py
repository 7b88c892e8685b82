"""Which of a file's columns holds the hypotheses, and which the references."""

from collections.abc import Sequence
from typing import NamedTuple

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import LABELS, Column, MissingColumnError, has_any
from fairseq_wlm.formats.lines import shown_name
from fairseq_wlm.formats.records import Record, names_in

# Beside a text, these may as well hold an intent, a tick or a link.
_VAGUE = {
    "correct",
    "gold",
    "ground_truth",
    "pred",
    "predicted",
    "prediction",
    "ref",
    "truth",
    "wrong",
}
_OF_WORDS = {"words", "tokens", "word", "token"}


class Sides(NamedTuple):
    """The names of the fields that hold the hypotheses and the reference.

    They are chosen for the whole file, so that no record's reference is taken for its hypothesis.
    """

    heard: str | None
    said: str | None

    @classmethod
    def of(
        cls, records: Sequence[Record], wants_pairs: bool = False, named: Sequence[str] = ()
    ) -> "Sides":
        """Choose the fields. Ambiguous names are refused, unless the user has `named` them."""
        if named:
            if records and (absent := [name for name in named if name not in names_in(records)]):
                raise MissingColumnError(
                    f"{shown_name(records[0].path)} has no column {absent[0]!r}. Give --columns "
                    f"some of these: {', '.join(reversed(records[0].fields))}."
                )
            return cls(named[0], named[1] if len(named) > 1 else None)
        fields = [field for record in records for field in record.fields.items()]
        texts = {name for name, value in fields if isinstance(value, str | None)}
        lists = {name for name, value in fields if isinstance(value, list)}
        text = _only(records, Column.TEXT.all_among(texts - _OF_WORDS or texts))
        text = text or Column.TEXT.among(texts)
        if text:
            texts -= {name for name in texts & _VAGUE if not _is_like(records, name, text)}
        said = _only(records, Column.REFERENCE.all_among(texts))
        heard = Column.HYPOTHESES.among(lists) or Column.SOURCE.among(lists)
        heard = heard or _only(records, Column.HYPOTHESES.all_among(texts))
        source, target = Column.SOURCE.among(texts), Column.TARGET.among(texts)
        if heard or not text:
            return cls(heard or source, said or target or text)
        if wants_pairs and not said:
            # "output" may be a recogniser's or a corrector's, and "original_text" either side.
            if target == "output" or (source == "original_text" and not target):
                raise _uncertain(records, text, target or "original_text")
            said = target
        return cls(text, said)


def _only(records: Sequence[Record], names: Sequence[str]) -> str | None:
    """The first of `names`, if no record gives different texts under two of them."""
    for record in records if len(names) > 1 else ():
        given = {text.strip(): n for n in names if isinstance(text := record.fields.get(n), str)}
        given.pop("", None)
        if len(given) > 1:
            raise _uncertain(records, *list(given.values())[:2])
    return next(iter(names), None)


def _is_like(records: Sequence[Record], name: str, text: str) -> bool:
    """Whether a column holds sentences, as the column `text` does."""
    spaced, spaced_text = (
        sum(" " in str(record.fields.get(each)).strip() for record in records)
        for each in (name, text)
    )
    if spaced or spaced_text:
        return 2 * spaced >= spaced_text
    return not has_any(names_in(records), LABELS)


def _uncertain(records: Sequence[Record], one: str, other: str) -> WlmError:
    return WlmError(
        f"{shown_name(records[0].path)} has both {one!r} and {other!r}, and their names do not say "
        f"which to read. Name it, as in --columns {one}; or for pairs, the hypothesis and then the "
        f"reference: --columns {one},{other} or --columns {other},{one}."
    )
