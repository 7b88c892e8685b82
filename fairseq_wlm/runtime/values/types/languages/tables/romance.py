"""The rules that Spanish, French, Italian and Portuguese share.

`_hour` is the article before an hour, as in `las ocho`, and `_day` that before a day of the month.
`_and_half` is the `y media` that only an hour has.
"""

RULES = r"""
_one _fourth -> a quarter
(and|minus) _fourth -> \1 quarter
_fourth(?= _to_hour) -> quarter
_fourth -> 4th
([1-9])0th ([1-9])th -> \1\2th
(_hour|_day|between|of|from) _one(?! <word>) -> \1 1
(?:_hour )+(<hour>|<clock>)(?: hours?| _hours)? -> _hour \1
_hour (<hour>)\.(\d\d)(?: hours| _hours)? -> clock(\1+\2)
(<hour>)\.(\d\d) _hours -> clock(\1+\2)
(<clock>) (?:_hours|hours) -> \1
minus (?:_day|a) quarter -> minus quarter
_hour (<hour>) minus (quarter|<minute>)(?: minutes)? -> clock(\1-\2)
(<hour>) _hours minus (quarter|<minute>)(?: minutes)? -> clock(\1-\2)
(noon|midnight) minus (quarter|<minute>)(?: minutes)? -> clock(\1-\2)
(<hour>) minus (quarter) -> clock(\1-\2)
_to_hour _one -> _to_hour 1
(?:_hour |a )?(?<!for )<minutes> _to_hour (<hour>)(?: _hours)? -> clock(\2-\1)
_to_hour -> for _hour
(_hour <hour>|noon|midnight|_hours) (?:and )?3 quarters -> \1 and 45
(_hour <hour>|noon|midnight|_hours) (?:_and_half|and half) -> \1 and 30
(_hour <hour>|noon|midnight|_hours) (?:and |and a |a )quarter -> \1 and 15
(?<!between )_hour (<hour>) (?:and |_with )?(<minute>)(?: minutes)? -> clock(\1+\2)
(?<=between )_hour (<hour>) and (<minute>)(?= and) -> clock(\1+\2)
(noon|midnight) (?:and )?(<minute>)(?: minutes)? -> clock(\1+\2)
(<hour>) _hours(?: (?:and )?(<minute>)(?: minutes)?)? -> clock(\1+\2) _hours
(<hour>) _and_half(?! <unit>) -> clock(\1+30)
(<hour>) and quarter(?! of| <unit>) -> clock(\1+15)
(<hour>) and (<minute>)(?= <part>) -> clock(\1+\2)
(?<![\d#] )hour _and_half -> 1.5 hours
_and_half -> and a half
(hours?) and quarter -> \1 and a quarter
(?:of|from) _hour (<hour>)(?= (?:at|until|to) ) -> from clock(\1)
_hour (<hour>)(?! <word>| <counted>| and <hour>) -> clock(\1)
_hour (<clock>) -> \1
_hour|the _hour -> the
(12:\d\d) in the morning -> \1 pm
(<number>) ° (<month>) -> \1th \2
(?:of|from) _day (<day>(?:th)?(?: of)?(?: <month>)?(?: of)?(?: \d{4})?|<weekday>) (?:to|until) _day
    -> from _day \1 to _day
_day (<day>)(?= (?:to|until|and) _day) -> the \1th
(_day|<weekday>) (<day>)(?=$| (?:at|in|please|also|of (?:_day |the |this |next )*month)(?!\S))
    -> \1 \2th
(?:the )?_day -> the
(?:of|from) (<hour>|<clock>)(?: _hours)?(?: (<part>))? (?:at|to|until)
    (<hour>|<clock>|noon|midnight) -> from \1 \2 to \3
(?:of|from) (noon|midnight) (?:at|to|until) (<hour>|<clock>) -> from \1 to \2
(?:of|from) (<weekday>|<month>|today|tomorrow) (?:at|to|until) (<weekday>|<month>|tomorrow)
    -> from \1 to \2
(<number>) (next|last) (<unit>|_hours) -> \2 \1 \3
(<span>) (next|last)(?! <span>) -> \2 \1
(<currency>) _with (\d\d?) -> \1 and \2
(\d+) _with (\d\d) (<currency>) -> \1.\2 \3
(\d+) _with (\d\d)(?! <word>| <counted>) -> \1.\2
_with -> with
"""
