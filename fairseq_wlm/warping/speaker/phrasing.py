"""The speaker's wording in one language, which is read from `wording/LANGUAGE.yaml`.

`wording/en.yaml` explains the format.
"""

import random
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from itertools import product
from typing import NamedTuple

import yaml

from fairseq_wlm.text.cue_words import bare_words, base_language
from fairseq_wlm.text.stances import Stance
from fairseq_wlm.text.words import Words
from fairseq_wlm.warping.speaker.tokens import Token, Tokens

_FOLDER = resources.files(__package__) / "wording"
_CHOICE = re.compile(r"\(([^()]*)\)")
_FIELD = re.compile(r"(\{\w+\})")

Fields = Mapping[str, Tokens]


class Template(NamedTuple):
    """A phrase, in which an item such as `{thing}` stands for a part of the request."""

    items: Words
    fields: frozenset[str]

    def filled(self, fields: Fields, stance: Stance) -> Tokens:
        """Its tokens. Its own words get the stance, and the fields keep theirs."""
        return [
            token
            for item in self.items
            for token in (fields[item[1:-1]] if _is_field(item) else [Token(item, stance=stance)])
        ]


Line = Sequence[Template]  # What one line of the file stands for. Each line is as likely as any.


@dataclass(frozen=True)
class Phrasing:
    lines: Mapping[str, Sequence[Line]]  # By section.
    verbs: Mapping[str, Mapping[str, str]]  # The named forms of a verb, by each of them.
    endings: Mapping[str, Sequence[Sequence[str]]]  # For each form, the rules for any other verb.

    @classmethod
    def read(cls, language: str, as_read: Callable[[str], Words]) -> "Phrasing":
        """`as_read` makes a model's words of a text."""
        file = _FOLDER / f"{base_language(language)}.yaml"
        sections = yaml.safe_load(file.read_text(encoding="utf-8"))
        endings = sections.pop("endings")
        rows = (
            dict(zip(endings, as_read(each), strict=True))
            for each in sections.pop("verbs").splitlines()
        )
        verbs: dict[str, Mapping[str, str]] = {}
        for forms in rows:
            verbs = dict.fromkeys(bare_words([forms["verb"], forms["infinitive"]]), forms) | verbs
        lines = {
            name: [_templates(line, as_read) for line in text.splitlines()]
            for name, text in sections.items()
        }
        return cls(lines=lines, verbs=verbs, endings=endings)

    @property
    def words(self) -> list[str]:
        """Every word that the speaker adds to a request."""
        templates = (each for lines in self.lines.values() for line in lines for each in line)
        items = (item for each in templates for item in each.items if not _is_field(item))
        return sorted({*items, *(form for forms in self.verbs.values() for form in forms.values())})

    def phrases(self, section: str) -> set[Words]:
        return {tuple(bare_words(each.items)) for line in self.lines[section] for each in line}

    def choose(
        self,
        section: str,
        rng: random.Random,
        fields: Collection[str] = (),
        suits: Callable[[Template], bool] = bool,
    ) -> Template | None:
        """A template that needs no other fields than these, if the section has any that suits."""
        lines = self.lines[section]
        drawn = (rng.choice(line) for line in rng.sample(lines, len(lines)))
        return next((each for each in drawn if each.fields <= {*fields} and suits(each)), None)

    def say(
        self, section: str, stance: Stance, rng: random.Random, fields: Fields | None = None
    ) -> Tokens:
        template = self.choose(section, rng, fields or ())
        return template.filled(fields or {}, stance) if template else []

    def forms_of(self, verb: str) -> Mapping[str, str]:
        """A verb's forms, from the table or else by the first rule that fits each."""
        if verb in self.verbs:
            return self.verbs[verb]
        return {
            form: re.sub(rule[0], rule[1], verb, count=1)
            for form, rules in self.endings.items()
            if (rule := next((each for each in rules if re.search(each[0], verb)), None))
        }


def speaker_languages() -> list[str]:
    return sorted(each.name.removesuffix(".yaml") for each in _FOLDER.iterdir())


def has_speaker(language: str) -> bool:
    return base_language(language) in speaker_languages()


def _templates(line: str, as_read: Callable[[str], Words]) -> Line:
    """All that a line such as `(please|) don't {do}` stands for."""
    parts = _CHOICE.split(line)
    choices = [each.split("|") if place % 2 else [each] for place, each in enumerate(parts)]
    templates = []
    for chosen in product(*choices):
        pieces = _FIELD.split("".join(chosen))
        items = [item for each in pieces for item in ([each] if _is_field(each) else as_read(each))]
        fields = frozenset(each[1:-1] for each in items if _is_field(each))
        templates.append(Template(tuple(items), fields))
    return templates


def _is_field(item: str) -> bool:
    return item.startswith("{")
