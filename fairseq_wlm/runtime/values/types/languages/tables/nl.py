"""Dutch."""

from ...days import WEEKDAY_NAMES

_WEEKDAYS = "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag".split()  # noqa: SIM905
_DAYS = dict(zip(WEEKDAY_NAMES, _WEEKDAYS, strict=True))
_DAYS |= {"tomorrow": "morgen", "yesterday": "gister(|en)"}
_PARTS = {"morning": "(ochtend|morgen)", "afternoon": "middag", "evening": "avond"}
_PARTS |= {"night": "nacht"}
_COUNTS = "twee drie vier vijf zes zeven acht negen tien".split()  # noqa: SIM905

_COMPOUNDS = [
    *(
        f"{day} {part}: {dutch_day}(| ){dutch_part}"
        for day, dutch_day in _DAYS.items()
        for part, dutch_part in _PARTS.items()
    ),
    *(f"{n}.5: {name}(en|ën)(een|)half" for n, name in enumerate(_COUNTS, 2)),
]

PHRASES = """
today: vandaag
tomorrow: morgen
tomorrow morning: morgenvroeg
day after tomorrow: overmorgen
yesterday: gister(|en)
day before yesterday: eergister(|en)
now: nu
this morning: van(ochtend|morgen), deze (ochtend|morgen)
this afternoon: vanmiddag
this evening: vanavond
tonight: vannacht
in the morning: 's (ochtends|morgens), (|in )de (ochtend|morgen)
every morning: (elke|iedere) (ochtend|morgen)
in the afternoon: 's middags, (|in )de (|na)middag
in the evening: 's avonds, (|in )de avond
at night: 's nachts, in de nacht
midnight: middernacht
weekend: weekend, weekeinde
next: volgend(|e), komend(|e), aanstaande
last: vorig(|e), afgelopen, laatste, verleden
this: deze, dit
every: elk(|e), ieder(|e)
after next: daarna, daarop
end of: eind(|e)(| van)
start of: begin(| van)
middle of: midden, medio
seconds: seconde(|n|s), sec, s
minutes: minu(ut|ten|utje|utjes), min
_hours: uur, u, h
hours: uren, uurtje(|s)
day: dag
days: dagen
nights: nachten
week: week
weeks: weken, wkn
month: maand
months: maanden
year: jaar
years: jaren
half: half, halve
half hour: half(| )uur(|tje)
quarter: kwart, kwartaal
15 minutes: (|een |één |1 )kwartier(|tje)
45 minutes: (drie|3) kwartier
1.5: anderhal(f|ve)
few: (|een )paar, enkele
_one: een
1: één
dozen: dozijn
hundred: honderd
thousand: duizend
million: miljoen
billion: miljard
point: komma
%: procent
°: graden, graad
kg: kilo
pounds: pond
pence: penny, pence
euro cents: cent(|en)
_over: over
_before: voor
_nearly: (even|iets|kort|net) (voor|na|over)
at: om
around: rond, omstreeks, ongeveer, tegen
sharp: precies
on: op
in: in
within: binnen
_during: gedurende
long: lang
ago: geleden
later: later
of: van
starting: vanaf
since: sinds
until: tot(| en met), t/m
between: tussen
after: na
to: naar, aan
and: en
or: of
the: de, het
please: alsjeblieft, alstublieft, graag
also: ik, me, mij, mijn, je, we, is, met, bij, dat, niet, te, uit, wakker, zetten, heb
things: personen, mensen, kinderen, volwassenen, stuks
times: keer
wake: wek, wekker, wekken, ontbijt
dinner: diner, avondeten
move: verplaats(|en), verzet(|ten), wijzig(|en)
table: tafel, afspraak, geboekt, gereserveerd
did: was, waren, had(|den), werd, uitgegeven, betaald, gekocht, ontvangen, gebeurd, gestuurd, gedaan
will: wil, zal, ga, moet, herinner
christmas: kerst(|mis), eerste kerstdag
boxing day: tweede kerstdag
christmas eve: kerstavond
new year's eve: oudejaars(avond|dag), oud en nieuw
new year's day: nieuwjaar(|sdag)
easter: pasen, eerste paasdag
easter monday: tweede paasdag, paasmaandag
good friday: goede vrijdag
ascension day: hemelvaart(|sdag)
pentecost: pinksteren, eerste pinksterdag
whit monday: tweede pinksterdag
valentine's day: valentijnsdag
halloween: halloween
(foreign): goede (morgen|avond|middag)
""" + "\n".join(_COMPOUNDS)

RULES = r"""
(half|_over|_before|_nearly) _one(?=$| <part>) -> \1 1
(<hour>)\.(\d\d) _hours -> clock(\1+\2)
(<clock>) _hours -> \1
(<minute>)(?: minutes)? _before half (<hour>) -> clock(\2-30-\1)
(<minute>)(?: minutes)? (?:_over|after) half (<hour>) -> clock(\2-30+\1)
<minutes> _before (<hour>)(?: _hours|(?! <counted>)) -> clock(\2-\1)
<minutes> (?:_over|after) (<hour>)(?: _hours|(?! <counted>)) -> clock(\2+\1)
half (<day>) (<month>) -> middle of \1 \2
half (<hour>)(?: _hours)? -> clock(\1-30)
half (<month>) -> middle of \1
_over (?=a |half |few |\d)(\S+) -> in \1
(<hour>) _hours(?: (?:and )?(<minute>)(?: minutes)?)? -> clock(\1+\2) _hours
_nearly (<hour>|<clock>|midnight)(?: _hours)? -> at clock(\1) half
(<unit>) _before (?!<number>)(?!<word>)(\S+) -> \1 before \2
_before -> for
of (\S+(?: _hours| <month>)?) until -> from \1 until
(<weekday>) (next|last)(?! <span>) -> \2 \1
"""
