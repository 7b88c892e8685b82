"""English number spelling for exported tokenizers, which can only replace a pattern by text."""

from collections.abc import Iterator

from ..number_words import NUMBER_RULES, Rule, spell_numbers

_ENDS = r"(?![.,:]?[0-9])"


def _rules() -> Iterator[Rule]:
    """Rules that run first, and leave only numbers that `NUMBER_RULES` spells rightly."""
    for digit in range(10):
        yield chr(ord("\N{FULLWIDTH DIGIT ZERO}") + digit), str(digit)
    for hour in range(1, 13):
        yield rf"(?<![0-9.,:$]){hour}\.?(?=[0-5][0-9] ?[ap]\.?m(?![a-z]))", f"{hour}:"
    yield "(?<=[0-9]),(?=[0-9]{3}(?![0-9]))", ""
    # Python looks behind only by a fixed width.
    in_price = "|".join(rf"(?<=\$[0-9]{{{width}}})" for width in range(1, 10))
    yield rf"(?:{in_price})\.00{_ENDS}", ""
    yield rf"(?:{in_price})\.(?:0(?=[0-9]{_ENDS})|(?=[0-9]{{2}}{_ENDS}))", " "
    yield rf"\$1{_ENDS}", "one dollar"
    hours = "|".join(f"(?<={spell_numbers(str(hour))[0]})" for hour in range(1, 13))
    yield f"(?:(?<=[0-9])|{hours}) o'clock(?!\\S)", ""
    for half in "ap":
        yield rf"(?<=[0-9]) ?{half}\.m(?!\S)", f" {half}m"
    yield "(?<=[0-9]):0(?=[1-9](?![0-9]))", " oh "
    yield from [(r"(?<![0-9.:$])0(?=[0-9])", " oh ")] * 9
    for century in range(10, 21):
        start = f"(?<![0-9.$]){century}"
        yield f"{start}(?=[1-9][0-9](?![0-9a-z]))", f"{century} "
        if century > 10:
            yield f"{start}0(?=[1-9](?![0-9a-z]))", f"{century} oh "
        if century % 10:
            yield f"{start}00(?![0-9a-z])", f"{century} hundred"
    # From the right, as each space hides the point from the digits after it.
    for place in reversed(range(4)):
        for digit in range(10):
            yield rf"(?<=\.[0-9]{{{place}}}){digit}(?=[0-9])", f"{digit} "


PORTABLE_RULES = (*_rules(), *NUMBER_RULES)
