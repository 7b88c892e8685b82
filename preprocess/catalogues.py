"""Each slot's catalogue, from a data set's lookups and synonyms and from the user's own values."""

import difflib
import logging
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled.dataset import Part
from fairseq_wlm.formats.labelled.slot_values import SlotValues
from fairseq_wlm.formats.lines import read_lines
from fairseq_wlm.formats.values_file import read_values_file
from fairseq_wlm.runtime.decoding.domain import Domain
from fairseq_wlm.runtime.values import types
from fairseq_wlm.runtime.values.catalogue import Catalogue, slots_named
from fairseq_wlm.runtime.values.sounds import key_of
from fairseq_wlm.text.iob import spans
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import comparable, tidy

logger = logging.getLogger(__name__)

ALL = "all"
_MOST_NAMED = 20


class ValuesFile(NamedTuple):
    """The user's values file, if there is one, and each slot's catalogue in it."""

    path: Path | None
    catalogues: Mapping[str, Catalogue]

    @classmethod
    def read(cls, path: Path | None, examples: Sequence[Utterance]) -> "ValuesFile":
        slots = dict.fromkeys(span.name for each in examples for span in spans(each.tags or ()))
        intents = {each.intent for each in examples if each.intent}
        return cls(path, read_values_file(path, list(slots), intents) if path else {})


def with_declared(
    domain: Domain, parts: Sequence[Part], values: ValuesFile, closed: Collection[str]
) -> Domain:
    """The domain with the values that the data, the values file and `closed` declare.

    `closed` names slots, or is `all`. The values file overrides the others.
    """
    slots, given = list(domain.catalogues), SlotValues()
    for part in parts:
        given.update(part.values)
        _require_valid(part.values.regexes, part.path)
        for name, files in part.values.lookup_files.items():
            for file in files:
                given.lookups.setdefault(name, []).extend(_read_lookup(part.path, file))
    own = values.catalogues
    domain = replace(domain, grammar=given.grammar).with_values(given.declared)
    named = {slot: Catalogue(entity=name) for slot, name in given.entities.items() if slot in slots}
    domain = domain.with_values(named)
    domain = domain.with_values(_from_data(given, [*slots, *own]))
    for name in (each.strip() for names in closed for each in names.split(",")):
        if not (chosen := slots if name == ALL else slots_named(name, slots)):
            listed = ", ".join(slots) or "none"
            raise WlmError(
                f"--closed names {name!r}, and the slots are: {listed}. Name one of them."
            )
        domain = domain.with_values(dict.fromkeys(chosen, Catalogue(closed=True)))
    domain = domain.with_values(own)
    domain = domain.with_values(_whole_lists(domain, given, own))
    _warn_of_types(domain, slots, values.path)
    domain = domain.with_values(_synonyms(given.synonyms, domain.catalogues))
    if given.grammar:  # Its examples have stand-ins for the lists that come later.
        _report_empty_lists(domain)
    else:
        _warn_of_unlisted(domain)
    return domain


def _whole_lists(
    domain: Domain, given: SlotValues, own: Mapping[str, Catalogue]
) -> dict[str, Catalogue]:
    """The lists of the slots that `--closed` closed. Synonyms alone make no list."""
    lists = {name: dict(each.listed) for name, each in own.items()}
    for name, entries in given.lookups.items():
        for slot in slots_named(name, domain.catalogues):
            wordings = (tidy(each) for each in entries if each.strip())
            known = domain.catalogues[slot].listed
            lists[slot] = {e: known[e] for e in wordings if e in known} | lists.get(slot, {})
    return {
        name: Catalogue(listed, is_whole=True)
        for name, listed in lists.items()
        if listed and domain.catalogues[name].closed and not domain.catalogues[name].is_whole
    }


def _report_empty_lists(domain: Domain) -> None:
    if empty := [name for name, e in domain.catalogues.items() if e.is_whole and not e.listed]:
        logger.info("Give the values of %s with --values, or with each call.", ", ".join(empty))


def _warn_of_unlisted(domain: Domain) -> None:
    closed = {n: e for n, e in domain.catalogues.items() if e.is_whole and e.closed and not e.type}
    spelling = Normalization.of_values(domain.language) if closed else Normalization.NONE
    for name, each in closed.items():
        listed = {*map(comparable, each.listed)}
        lacking = [e for e, count in each.seen.items() if count and comparable(e) not in listed]
        # `12 ounce` is `twelve ounce`. A long list is slow to spell, so this comes second.
        letters = {key_of(wording, spelling).letters for wording in each.listed} if lacking else ()
        if lacking := [e for e in lacking if key_of(e, spelling).letters not in letters]:
            more = f" and {len(lacking) - _MOST_NAMED} more" * (len(lacking) > _MOST_NAMED)
            logger.warning(
                "the closed list of %s lacks %s%s, from the examples. No answer will give what is "
                "not listed, so add any that should count.",
                name,
                ", ".join(map(repr, lacking[:_MOST_NAMED])),
                more,
            )


def _from_data(given: SlotValues, slots: Sequence[str]) -> dict[str, Catalogue]:
    named = [
        *(
            (name, "lookup", Catalogue({tidy(e): tidy(e) for e in entries if e.strip()}))
            for name, entries in given.lookups.items()
        ),
        *((name, "regex", Catalogue(patterns=entries)) for name, entries in given.regexes.items()),
        *((name, "value", Catalogue(wordings)) for name, wordings in given.inline.items()),
    ]
    catalogues: dict[str, Catalogue] = {}
    for name, kind, catalogue in named:
        if not (found := slots_named(name, slots)):
            message = "the %s %r is not used, as no slot has that name. Label one, or see --values."
            logger.warning(message, kind, name)
        for slot in found:
            catalogues[slot] = catalogues.get(slot, Catalogue()) | catalogue
    return catalogues


def _synonyms(
    synonyms: Mapping[str, str], catalogues: Mapping[str, Catalogue]
) -> dict[str, Catalogue]:
    """Catalogues of Rasa's synonyms, each for the slots that have its value or a wording of it."""
    groups: dict[str, list[str]] = {}
    for wording, value in synonyms.items():
        groups.setdefault(tidy(value), [tidy(value)]).append(tidy(wording))
    known = {
        name: {*map(comparable, (*each.seen, *each.listed, *each.listed.values()))}
        for name, each in (catalogues.items() if groups else ())
    }
    listed: dict[str, dict[str, str]] = {}
    for value, wordings in groups.items():
        slots = [name for name in known if not known[name].isdisjoint(map(comparable, wordings))]
        if not slots:
            message = (
                "the synonyms of %r are not used, as no slot has that value. Label or list it."
            )
            logger.warning(message, value)
        for name in slots:
            own = catalogues[name].listed
            new = (wording for wording in wordings if own.get(wording, wording) == wording)
            listed.setdefault(name, {}).update(dict.fromkeys(new, value))
    return {name: Catalogue(each) for name, each in listed.items()}


def _require_valid(regexes: Mapping[str, Sequence[str]], path: Path) -> None:
    for name, patterns in regexes.items():
        for pattern in patterns:
            try:
                re.compile(pattern)
            except (OverflowError, RecursionError, re.error) as error:
                problem = f"the regex {name!r} has {pattern!r}: {error}"
                raise WlmError(f"{path}: {problem}. Correct it.") from error


def _warn_of_types(domain: Domain, labelled: Sequence[str], path: Path | None) -> None:
    unlabelled: dict[str, str] = {}
    for name, each in domain.catalogues.items():
        if each.type is None or each.type not in types.TYPES:
            continue
        read = [types.parse(each.type, text, datetime.now(), domain.language) for text in each.seen]
        if 2 * read.count(None) > len(read):
            message = "%s: most examples of %s are no %s, as %r is not. They will give no value."
            logger.warning(message, path, name, each.type, [*each.seen][read.index(None)])
        if name in labelled:
            continue
        for near in difflib.get_close_matches(name, labelled, 1, 0.75):
            logger.warning("%s: no example has a slot %r. Did you mean %r?", path, name, near)
        if (other := unlabelled.setdefault(each.type, name)) != name:
            message = "%s: %s and %s have one type, and cannot be told apart. Label them."
            logger.warning(message, path, other, name)


def _read_lookup(source: Path, file: str) -> list[str]:
    """Read a lookup table from the project's folder, which is the data's or the one above."""
    folder = source if source.is_dir() else source.parent
    places = [place / file for place in (Path(), folder, folder.parent)]
    if not (path := next((each for each in places if each.is_file()), None)):
        logger.warning("%s names the lookup table %s, which is not there to use.", source, file)
        return []
    return [line for _, line in read_lines(path)]
