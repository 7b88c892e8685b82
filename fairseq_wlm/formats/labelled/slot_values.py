"""What a data set says about the values of its slots, beside its utterances."""

from dataclasses import dataclass, field

from fairseq_wlm.runtime.decoding.grammar import Grammar
from fairseq_wlm.runtime.values.catalogue import Catalogue


@dataclass
class SlotValues:
    # By the names in the file, which need not be those of slots.
    lookups: dict[str, list[str]] = field(default_factory=dict)
    lookup_files: dict[str, list[str]] = field(default_factory=dict)  # Paths as written, unopened.
    regexes: dict[str, list[str]] = field(default_factory=dict)
    # From spoken text to its value: for any slot, and as one slot's examples give it.
    synonyms: dict[str, str] = field(default_factory=dict)
    inline: dict[str, dict[str, str]] = field(default_factory=dict)
    entities: dict[str, str] = field(default_factory=dict)  # By slot, where the name has a dot.
    # From the formats that define their slots, as a values file does.
    declared: dict[str, Catalogue] = field(default_factory=dict)
    grammar: Grammar | None = None
    language: str | None = None

    def declare(self, slot: str, catalogue: Catalogue) -> None:
        self.declared[slot] = self.declared.get(slot, Catalogue()) | catalogue

    def update(self, other: "SlotValues") -> None:
        """Join the lists. Of two values for one text, the later counts."""
        for ours, theirs in (
            (self.lookups, other.lookups),
            (self.lookup_files, other.lookup_files),
            (self.regexes, other.regexes),
        ):
            for name, entries in theirs.items():
                ours.setdefault(name, []).extend(entries)
        self.synonyms.update(other.synonyms)
        for slot, catalogue in other.declared.items():
            self.declare(slot, catalogue)
        self.entities.update(other.entities)
        self.grammar = other.grammar or self.grammar
        self.language = other.language or self.language
        for slot, values in other.inline.items():
            self.inline.setdefault(slot, {}).update(values)
