"""The phrases and rules that every language has. Its own rules go between the first and last."""

PHRASES = """
euros: euro, euros, eur
dollars: dollar, dollars, usd
quid: quid, gbp
yen: yen, jpy
rupees: rupees, inr
swiss francs: chf
minus: minus
utc: utc, gmt
cet: cet, cest
pm: pm, p m
km: km
kg: kg
cm: cm
mm: mm
ml: ml
"""

FIRST_RULES = r"""
# A short name counts only beside a day's number.
(\d\d?(?:th)?(?: of)?) _short (<month>) -> \1 \2
_short (<weekday>) (?=\d\d?(?:th| of| <month>|[./]\d))(\S+) -> \1 \2
^_short (<weekday>)$ -> \1
_short \S+ -> X
_one (half|quarter) -> a \1
_one _thirds -> 1/3
(\d+) _thirds -> \1/3
_one(?= (?:<unit>|<currency>|_hours|_oclock|_unit|%|°|and (?:half|quarter))(?!\S)) -> 1
(\d+)0th second -> \g<1>2th
(\d+)000000 and (?:a )?half -> \1 million and a half
(<number>|million|billion|a half) of (<currency>) -> \1 \2
"""

LAST_RULES = r"""
# `8 heures` is a time or a length. With no sign of either, `8 h` leaves that to the grammars.
(_during|in|_ago|within|next|last) (\d\d?):(\d\d) _hours -> \1 \2 hours \3 minutes
(\d\d?):(\d\d) _hours (ago|later|long) -> \1 hours \2 minutes \3
(between|from) (<hour>|<clock>)(?: _hours)? (and|to|until|-) (<clock>) _hours -> \1 \2 \3 \4
(at|until|around|before|after|starting|<part>) (<clock>) _hours -> \1 \2
((?:wake|table)(?: \S+){0,3} for) (<clock>) _hours -> \1 \2
(<clock>) _hours (<part>|sharp|and some) -> \1 \2
(of) ([1-4]):(\d\d) _hours -> \1 \2 hours \3 minutes
(hours) 00 minutes -> \1
(\d\d?):00 _hours -> \1 h
(\d\d?):(\d\d) _hours -> \1 h \2
_hours -> hours
(half|quarter) (minute|hour|day|week|month|year)s -> \1 \2
_during -> for
_ago (<length>) -> \1 ago
_after_next (<span>) -> \1 after next
_before_last (<span>) -> \1 before last
_after_next|_before_last -> every
(<number>) until (<number>) (<currency>|<unit>) -> \1 to \2 \3
(<clock>) and some -> \1 half
# Midday lasts from eleven to three, and other languages' afternoons and evenings outlast ours.
_midday (?:at |around )?(11(?::\d\d)?) -> at \1 am
_midday (?:at |around )?((?:12|[1-3])(?::\d\d)?) -> at \1 pm
(11:\d\d|(?<=at )11) (?:at )?_midday -> \1 am
((?:12|[1-3]):\d\d|(?<=at )(?:12|[1-3])) (?:at )?_midday -> \1 pm
_midday (?:at |around )?(1[3-5]:\d\d) -> at \1
_midday -> noon
(<clock>|(?<=at )<hour>) in the afternoon -> \1 pm
(12(?::\d\d)?) in the evening -> \1 at night
in the evening (?:at )?(12:\d\d) -> at \1 at night
(\d+) (<word>|things|kg|km|°|liters|meters) and (?:a )?half -> \1 and a half \2
(<weekday>|today|tomorrow) _one$ -> \1 also
_one(?=$| (?:and|or|to|until|of|point|please|kg|km|liters|<scale>|<month>)(?!\S)) -> 1
# After `the`, a 1 is a number only where the tags say so.
_one -> the 1
"""
