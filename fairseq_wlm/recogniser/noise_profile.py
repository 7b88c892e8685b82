"""A recogniser's error rates and confusions: generic, or learned from its output."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fairseq_wlm.text.alignment import Alignment
from fairseq_wlm.text.warp import Operation
from fairseq_wlm.text.words import Words

LONGEST_PHRASE = 3


@dataclass(frozen=True)
class Confusion:
    """A phrase, and one way in which a recogniser repeatedly mishears it."""

    said: Words
    heard: Words
    probability: float  # Per occurrence of `said`.


@dataclass(frozen=True)
class NoiseProfile:
    """Error rates per reference word, excluding the errors listed in `confusions`."""

    substitution_rate: float
    deletion_rate: float
    insertion_rate: float
    run_probability: float  # That the word after an error is wrong too.
    confusions: Sequence[Confusion] = ()
    form_probability: float = 0  # That a number or an abbreviation is written as it is spoken.

    @property
    def error_rate(self) -> float:
        return self.substitution_rate + self.deletion_rate + self.insertion_rate

    def scaled(self, factor: float) -> "NoiseProfile":
        return NoiseProfile(
            substitution_rate=self.substitution_rate * factor,
            deletion_rate=self.deletion_rate * factor,
            insertion_rate=self.insertion_rate * factor,
            run_probability=self.run_probability,
            confusions=[
                replace(each, probability=each.probability * factor) for each in self.confusions
            ],
            form_probability=self.form_probability * factor,
        )

    def at_least(self, floor: "NoiseProfile") -> "NoiseProfile":
        """This profile with each rate raised to at least `floor`'s. Its confusions stay."""
        rates = (name for name in vars(self) if name != "confusions")
        return replace(self, **{n: max(getattr(self, n), getattr(floor, n)) for n in rates})

    @classmethod
    def learn(cls, alignments: Sequence[Alignment[str]]) -> "NoiseProfile":
        """Estimate a profile: recurring errors become confusions, and the rest set the rates."""
        runs = Counter(run for each in alignments for run in each.errors())
        phrases = Counter(
            tuple(each.original[start : start + length])
            for each in alignments
            for length in range(1, LONGEST_PHRASE + 1)
            for start in range(len(each.original) - length + 1)
        )
        confusions = []
        rest: Counter[Operation] = Counter()
        rest_runs = 0
        for (said, heard), count in runs.most_common():
            if count > 1 and said in phrases:
                confusions.append(Confusion(said, heard, count / phrases[said]))
                continue
            rest_runs += count
            rest[Operation.RAND] += count * min(len(said), len(heard))
            gap = Operation.DROP if len(said) > len(heard) else Operation.INSERT
            rest[gap] += count * abs(len(said) - len(heard))
        words = sum(len(each.original) for each in alignments)
        return cls(
            substitution_rate=rest[Operation.RAND] / words,
            deletion_rate=rest[Operation.DROP] / words,
            insertion_rate=rest[Operation.INSERT] / words,
            run_probability=1 - rest_runs / rest.total() if rest_runs else 0,
            confusions=confusions,
        )


# Round figures for a poor recogniser.
GENERIC = NoiseProfile(
    substitution_rate=0.15,
    deletion_rate=0.12,
    insertion_rate=0.03,
    run_probability=0.5,
    form_probability=0.5,
)
