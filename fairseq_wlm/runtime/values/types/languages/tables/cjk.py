"""The rules that Chinese and Japanese share: the year comes first, and prepositions come last."""

RULES = r"""
_nth (\d+) -> \1th
(\d+) _nth_after -> \1th
_percent (<number>) -> \1 %
(\d\d?) _month (?:_of )?(\d\d?) (?:_day|_date) -> \1 _month \2th
(1[0-2]|0?[1-9]) _month (<day>)(?! _oclock| <counted>) -> \1 _month \2th
(1[0-2]|0?[1-9]) _month -> month(\1)
(\d{4}) years (?:_of )?(<month>(?: \d+th)?) -> \2 \1
((?:19|20)\d\d) years -> in \1
((?:this|next|last) year) (?:_of )?(<month>(?: \d+th)?) -> \2 \1
((?:this|next|last) month) (?:_of )?(<day>) (?:_day|_date) -> \2th of \1
(<month> \d+th) _to (<day>) (?:_day|_date) -> \1 _to \2th
(<day>) _date -> on the \1th
(<number>) _day _later -> in \1 days
(<number>) _day _earlier -> \1 days ago
(<day>) _day -> on the \1th
(<number>) _day -> \1 days
(on the \d+th)(?= <word>) -> \1 also
(<hour>) _oclock half -> clock(\1+30)
(<hour>) _oclock (\d\d?) _minute _earlier -> clock(\1-\2)
(<hour>) _oclock (\d\d?) _minute -> clock(\1+\2)
(<hour>) _oclock(?: (<minute>))? -> clock(\1+\2)
_minute -> minutes
(<number>) (hours|years|months|days|minutes) half -> \1 and a half \2
# An hour before the meeting is no time that we know.
(<word>) _of (<length>) (?:_later|_earlier) -> \1 \2 also
(<length>) _later -> in \1
(<length>) _earlier -> \1 ago
(<length>) _within -> within \1
(<part>) _of (<clock>) -> \1 \2
(today|tomorrow|yesterday|<weekday>|week|\d+th|tonight) _of (<part>|<weekday>|<clock>) -> \1 \2
# Twelve in the morning may be noon or midnight.
in the morning (12:\d\d) -> \1 half
in the morning (<clock>) -> \1 am
in the afternoon (<clock>) -> \1 pm
in the evening ((?:12|[0-4]):\d\d) -> \1 at night
in the evening (<clock>) -> \1 in the evening
at night (<clock>) -> \1 at night
_early (<clock>) -> \1 am
_early -> in the morning
(<clock>(?: <part>)?) _later -> after \1
(<clock>(?: <part>)?) _earlier -> before \1
(<weekday>|<month> \d+th|today|tomorrow) _later -> after \1
(<weekday>|<month> \d+th|today|tomorrow) _earlier -> before \1
(today|now) _to (in <length>) -> \2
_to -> to
_of|_later|_earlier|_within -> also
"""
