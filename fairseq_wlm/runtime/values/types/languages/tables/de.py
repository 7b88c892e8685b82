"""German."""

from ......text.numbers.wording import WORDINGS
from ...days import WEEKDAY_NAMES

BEFORE_ORDINAL = (*WORDINGS["de"].before_ordinal, "bis", "ab", "seit")

_WEEKDAYS = "montag dienstag mittwoch donnerstag freitag (samstag|sonnabend) sonntag".split()  # noqa: SIM905
_PARTS = {"morning": "(morgen|früh|vormittag)", "afternoon": "nachmittag", "evening": "abend"}
_PARTS |= {"night": "nacht", "_midday": "mittag"}
_COUNTS = "ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf".split()  # noqa: SIM905

_COMPOUNDS = [
    *(
        f"{day} {part}: {german_day}(| ){german_part}"
        for day, german_day in zip(WEEKDAY_NAMES, _WEEKDAYS, strict=True)
        for part, german_part in _PARTS.items()
    ),
    *(f"every {day}: {name}s" for day, name in zip(WEEKDAY_NAMES, _WEEKDAYS, strict=True)),
    *(f"{n} times: {name}mal" for n, name in enumerate(_COUNTS[1:], 2)),
    *(f"{n}.5: {name}(|und)einhalb, {name} einhalb" for n, name in enumerate(_COUNTS, 1)),
]

PHRASES = """
today: heute, heutige(|n|r|s|m), heutige(|n) tag(|es)
tomorrow: morgen, morgige(|n|r|s|m), morgige(|n) tag(|es)
day after tomorrow: (ü|ue)bermorgen
in 3 days: überübermorgen
yesterday: gestern, gestrige(|n|r|s|m)
day before yesterday: vorgestern
3 days ago: vorvorgestern
now: jetzt
from now: ab jetzt, von (jetzt|heute) an
this morning: heute (morgen|früh), diese(n|m) morgen
yesterday morning: gestern morgen
tonight: heute nacht, diese nacht
in the morning: morgens, früh, frühmorgens, vormittag(|s), in der früh(|e),
    (am|den|der|dem|des|vom|zum|einen|frühen|späten|nächsten|ganzen) morgen, am vormittag
every morning: jeden morgen
in the afternoon: nachmittag(|s), am (|frühen |späten )nachmittag
in the evening: abend(|s), am (|frühen |späten )abend
at night: nacht(|s), in der nacht
last night: letzte nacht, vergangene nacht
_midday: mittag(|s), am mittag
midnight: mitternacht
saturday: sonnabend
january: jänner
february: feber
march: maerz, mrz
weekend: wochenende
the weekend: am wochenende, (das|fürs|übers) wochenende
next: n(ä|ae)chste(|n|r|s|m), kommende(|n|r|s|m)
last: letzte(|n|r|s|m), vergangene(|n|r|s|m), vorige(|n|r|s|m)
_after_next: übernächste(|n|r|s|m)
_before_last: vorletzte(|n|r|s|m)
this: diese(|n|r|s|m), aktuelle(|n|r|s|m), laufende(|n|r|s|m)
every: jede(|n|r|s|m), folgende(|n|r|s|m), darauffolgende(|n|r|s|m)
after next: danach, darauf
end of: ende
start of: anfang
middle of: mitte
rest of: rest, restliche(|n)
seconds: sekunde(|n), sek, s
minutes: minute(|n), min, minütige(|n|r|s)
hours: stunde(|n), std
_hours: h
day: tag(|es)
days: tage(|n), tg
nights: nächte(|n)
week: woche
weeks: wochen
month: monat(|s)
months: monate(|n)
quarter: viertel, quartal(|s)
year: jahr(|es)
years: jahre(|n)
15 minutes: (|eine |einer )viertelstunde
45 minutes: (|eine |einer )dreiviertel(| )stunde
half: halb(|e|en|er|es)
3 quarters: dreiviertel, drei viertel
_thirds: drittel
1.5: anderthalb
few: (|ein )paar, einige(|n), mehrere(|n), wenige(|n)
_one: ein(|e|en|em|er)
2: zwo
dozen: dutzend
hundred: hundert
thousand: tausend, tsd
million: million(|en), mio
billion: milliarde(|n), mrd
hundreds: hunderte
thousands: tausende
point: komma
%: prozent
°: grad
liters: liter
kg: kilo, kilogramm
euro cents: cent(|s), ct
pounds: pfund
pence: penny, pence
swiss francs: franken
_oclock: uhr
_nearly: kurz (vor|nach)
cet: mez, mesz
at: um
around: gegen, etwa, ungefähr, circa, ca
exactly: genau, punkt
on: am
in: in, im
within: innerhalb(| von), binnen
from: von, vom
starting: ab
until: bis(| zum| zu| zur)
since: seit
between: zwischen
before: vor
after: nach
later: später
long: lang
for: für
to: auf, zum, an
and: und
or: oder
the: der, die, das, den, dem, des
please: bitte
also: ich, mich, mir, du, dich, wir, uns, es, sie, er, mit, bei(|m), zu, zur, aus, ist, sind, nicht,
    mein(|e|en|em|er), dass, wenn, weil, aber, noch, schon, habe, hat, haben, sein, daran, erinnern,
    stellen, einstellen, setzen, ins, über
things: personen, leute, gäste, erwachsene, kinder, stück, plätze, zimmer, karten
times: mal
_zone: (pazifischer|yorker|londoner|deutscher|amerikanischer|britischer|japanischer) zeit,
    ostküstenzeit, westküstenzeit, zeitzone
wake: weck(|e|en|er), aufwecken, aufstehen, frühstück
dinner: abendessen
move: verschieb(|e|en), verleg(|e|en), änder(e|n)
table: tisch, termin, gebucht, reserviert
did: war(|en|st), hatte(|n|st), wurde(|n), gab, ausgegeben, bezahlt, gezahlt, gekauft, überwiesen,
    bekommen, erhalten, passiert, gemacht, geschickt, gesendet, verpasst, abgebucht, gewesen
will: wird, werde(|n), will, möchte, soll, muss, kann, erinnere
new year's day: neujahr(|stag)
new year's eve: silvester
christmas: weihnachten, (erste|ersten|erster|1th) weihnachts(|feier)tag
boxing day: (zweite|zweiten|zweiter|2th) weihnachts(|feier)tag
christmas eve: heiligabend, heilige(n|r) abend, heilig abend
easter: ostern, ostersonntag
easter monday: ostermontag
good friday: karfreitag
maundy thursday: gründonnerstag
ash wednesday: aschermittwoch
ascension day: (|christi )himmelfahrt
pentecost: pfingsten, pfingstsonntag
whit monday: pfingstmontag
valentine's day: valentinstag
halloween: halloween
october 3th: tag der deutschen einheit
august 15th: mariä himmelfahrt
november 1th: allerheiligen
(foreign): guten (morgen|tag|abend), gute nacht, zu (früh|mittag|abend), gib acht, eines tages,
    was für ein(|en) tag
""" + "\n".join(_COMPOUNDS)

RULES = r"""
(half|quarters?|before|after|_nearly|until) _one$ -> \1 1
(?<!between )_one and ([2-9])0 -> \g<1>1
# At the end of a clause, `ein` is a verb's prefix.
(?<=. )_one$ -> also
(<hour>)\.(\d\d) (?:_oclock|_hours) -> clock(\1+\2)
(<clock>) (?:_oclock|_hours) -> \1
(<minute>)(?: minutes)? before half (<hour>)(?: _oclock)? -> clock(\2-30-\1)
(<minute>)(?: minutes)? after half (<hour>)(?: _oclock)? -> clock(\2-30+\1)
(?<!for )<minutes> before (<hour>)(?: _oclock|(?! <counted>)) -> clock(\2-\1)
(?<!for )<minutes> after (<hour>)(?: _oclock|(?! <counted>)) -> clock(\2+\1)
half (<hour>)(?: _oclock)? -> clock(\1-30)
3 quarters (<hour>)(?: _oclock)? -> clock(\1-15)
quarter (<hour>)(?: _oclock)? -> clock(\1-45)
(<hour>) _oclock 0 (\d) -> clock(\1+\2)
(<hour>) _oclock(?: (<minute>)(?: minutes(?! long))?)? -> clock(\1+\2)
(<hour>) _hours(?: (<minute>))? -> clock(\1+\2) _hours
_nearly (<hour>|<clock>|midnight) -> at clock(\1) half
(?<!s )(?<!day )(?<!week )before (<length>) -> \1 ago
(<unit>) long -> \1
this in the (afternoon|evening|morning) -> this \1
(day|\dth) the (month|year) -> \1 of the \2
(<weekday>) (?:in )?the (next|last) -> \1 of \2
"""
