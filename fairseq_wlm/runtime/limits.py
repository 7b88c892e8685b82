"""The decoder's few limits. Every other number that decides an answer is a fitted weight."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    # The decision.
    act_from: float = 0.65  # The least `request_confidence` that is acted on, by default.
    least_for_guess: float = 0.25  # Under this confidence, a near miss is left out of `slots`.
    rival_odds: float = 0.45  # A value is ambiguous if another is this likely beside it.
    namesake_odds: float = 0.05  # The same, for two names that are both near the words.
    near_name: float = 0.8  # In an open list, a value this similar to the words is offered.
    most_options: int = 5
    least_option: float = 0.05  # The probability of an intent that is offered.
    sure_stance: float = 0.8  # With this probability, a word such as `not` is taken to be idle.
    most_edits: int = 6  # The corrections in a request, or the objects that one verb has.

    # What is proposed.
    least_similarity: float = 0.5  # Of a value to the words that may stand for it.
    lead: float = 0.2  # A value that is so much less similar than the nearest is left out.
    near_form: float = 0.7  # Of a known mishearing to the words.
    neighbours: int = 5  # The nearest values that are weighed for a span.
    least_tag: float = 0.01  # A span is tried if some word of it has its tag with this probability.
    other_edge: float = 0.1  # The share of a B- tag's probability that I- gets, and the reverse.
    tag_floor: float = 6.0  # In nats: the most that one word's tag counts against a reading.

    # The search.
    beam: float = 8.0  # In nats, under the best reading.
    most_readings: int = 8  # Of each hypothesis.


LIMITS = Limits()
