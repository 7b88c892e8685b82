"""What any language without a full table adds to dateparser's dictionary.

Its words for halves and quarters are known but not understood, so a value beside one is a doubt.
"""

# ruff: noqa: RUF001

PHRASES = """
_fraction: пол, половин(а|е|ы|у|ой), полтор(а|ы), четверт(ь|и), пів, півтор(а|и), половиною, pół,
    wpół, półtor(a|ej), kwadrans, půl, čtvrt, pol, pola, puoli, puolitoista, vartti(|a), fél,
    másfél, negyed, buçuk(|ta), yarım, çeyrek, jumătate, sfert, μισή, μισό, τέταρτο, setengah, rưỡi,
    (|و)نصف, (|و)ربع, (|ו)חצי, نیم, साढ़े, डेढ़, सवा, पौने, mitja, mig
_at: в, о, v, ve
_last: прошл(ый|ую|ое|ой|ом), позапрошл(ый|ую|ое|ой|ом), минул(ий|у|ої|ого), zeszł(y|ą|ej|ym),
    ostatni(|ą), minul(ý|ou|é)
every: кажд(ый|ую|ое), кожн(ого|ої|у), każd(y|ą), každ(ý|ou|é), her, joka, minden, setiap
"""

RULES = r"""
(\d{1,3}) 1000 -> \1 thousand
# In `в 7 часов`, the hours are the clock's.
_at (<hour>) (?:_unit|_abbreviated) hour(?: (<minute>)(?: _unit minute)?)? -> at clock(\1+\2)
# Indonesian's `minggu` is both a week and Sunday.
(<number>) _either (\S+) \S+ -> \1 _unit \2
_either \S+ (\S+) -> \1
(<number>) _abbreviated (\S+)(?! <word>| _fraction) -> \1 _unit \2
_abbreviated \S+ -> X
(<month> \d{4}) _unit year -> \1
(<clock>|<hour>) _(am|pm) -> \1 \2
_(am|pm) (<clock>) -> \2 \1
(?<![\d#] )_unit (week|month|year) _(this|next|last) -> \2 \1
_unit second -> _unit seconds
(<number>) _unit (\S+) -> \1 \2
_unit \S+ -> X
(?:_opening |_ago |_in )?(<length>) _ago_after -> \1 ago
(?:_opening |_ago |_in )?(<length>) _in_after -> in \1
_in (<length>) -> in \1
# Whether `next friday` is in this week or the next differs by language.
_(?:next|last) (<weekday>|<month>) -> every \1
(<weekday>|<month>) _(?:next|last) -> every \1
(<number>|<clock>|<unit>)(?: <word>)? _fraction -> \1 and a half and some
_fraction(?: <word>)? (<number>|<clock>) -> # \1
"""
