"""What Danish, Norwegian and Swedish add to dateparser's dictionaries."""

from . import others

PHRASES = """
today: idag
tomorrow: imorg(en|on), i morgon
yesterday: igår
day after tomorrow: (|i )overmorgen, (|i )övermorgon
day before yesterday: (|i )forgårs, (|i )förrgår
this morning: i (morges|morse)
tomorrow morning: i (morgen tidlig|morgon bitti), imorgon bitti
this evening: i (kveld|kväll|aften), ikväll
tonight: i (natt|nat)
in the morning: (om|på) (morgenen|morgonen|formiddagen|förmiddagen)
in the afternoon: (om|på) (ettermiddagen|eftermiddagen)
in the evening: (om|på) (kvelden|kvällen|aftenen)
at night: (om|på) (natten|natta)
_hour: klokk(a|en), klockan, kl
half: halv(|t)
half hour: halv(time|timme), halv (time|timme)
1.5: halvannen, halvanden
quarter: kvart
_minutes_past: over, över
_minutes_to: på, i
_one: en, ei, et, ett
the: den
and: og, och
_last: sist(|e), sidste, förra, forrige
every: hver, varje
"""

RULES = (
    r"""
_hour _one -> _hour 1
half _one -> half 1
(?:_hour )?(5|10) _minutes_to half (<hour>) -> clock(\2-30-\1)
(?:_hour )?(5|10) _minutes_past half (<hour>) -> clock(\2-30+\1)
(?:_hour )?(quarter|5|10|20) _minutes_to (<hour>)(?! _unit) -> clock(\2-\1)
(?:_hour )?(quarter|5|10|20) _minutes_past (<hour>) -> clock(\2+\1)
(?:_hour )?half (<hour>) -> clock(\1-30)
_hour (<hour>)\.(\d\d) -> clock(\1+\2)
_hour (<hour>)(?: (<minute>))? -> clock(\1+\2)
_hour -> at
_minutes_to -> on
"""
    + others.RULES
)
