"""What a data set says about the values of its slots, beside its utterances."""

from dataclasses import dataclass, field


@dataclass
class SlotValues:
    # By the names in the file, which need not be those of slots.
    lookups: dict[str, list[str]] = field(default_factory=dict)
    lookup_files: dict[str, list[str]] = field(default_factory=dict)  # Paths as written, unopened.
    regexes: dict[str, list[str]] = field(default_factory=dict)
    # From spoken text to its value: for any slot, and as one slot's examples give it.
    synonyms: dict[str, str] = field(default_factory=dict)
    inline: dict[str, dict[str, str]] = field(default_factory=dict)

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
        for slot, values in other.inline.items():
            self.inline.setdefault(slot, {}).update(values)
