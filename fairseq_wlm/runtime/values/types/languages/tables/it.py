"""Italian."""

from . import romance

PHRASES = """
today: oggi
tomorrow: domani
tomorrow morning: domattina
day after tomorrow: dopodomani, dopo domani
yesterday: ieri
day before yesterday: (|l')altro ieri, (|l')altroieri, ieri l'altro, avantieri
now: adesso
this morning: stamattina, stamani, questa mattina
this afternoon: questo pomeriggio
this evening: stasera, questa sera
tonight: stanotte, questa notte
in the morning: (|di |della |la |alla )mattina, (|del |al |il )mattino, in mattinata
in the afternoon: (|di |del |nel |il |al )pomeriggio
in the evening: (|di |della |la |alla )sera, in serata
at night: (|di |della |la )notte
noon: mezzogiorno
midnight: mezzanotte
weekend: fine settimana, weekend, week-end
next: prossim(o|a|i|e)
last: scors(o|a|i|e), ultim(o|a|i|e), passat(o|a)
this: quest(o|a|)
every: ogni, tutti i, tutte le, penultim(o|a)
after next: successiv(o|a), seguente
before last: precedente
end of: fine(| di| del)
start of: inizio(| di| del)
middle of: metà
second: secondo
seconds: secondi, sec, s
minutes: minut(o|i), min
hour: ora
hours: ore
_hours: h
day: giorno
days: giorni, gg
nights: notti
week: settimana
weeks: settimane, sett
month: mese
months: mesi
year: anno
years: anni
half: mezz(o|a|)
half hour: mezzora
_and_half: e mezza
_fourth: quarto
quarter: quarto d, trimestre
quarters: quarti
_thirds: terzi
few: qualche, alcun(i|e), poch(i|e)
2: un paio (di|d')
and some: e (qualcosa|rotti|passa)
16th: sedicesim(o|a)
_one: un, una
dozen: dozzin(a|e)(| di)
thousand: mila
million: milion(e|i)
billion: miliard(o|i)
minus: meno
point: virgola
%: per cento, percento
°: grad(o|i)
kg: chil(o|i)
dollars: dollar(o|i)
pounds: sterlin(a|e)
pence: penny
euro cents: centesimi
_hour: le, le ore
_hour 1: l'una
at _hour: alle(| ore)
at _hour 1: all'una
from _hour: dalle(| ore)
from _hour 1: dall'una
of _hour: delle(| ore)
until _hour: fino alle(| ore), entro le(| ore)
sharp: in punto
_day: il, l, il giorno
of _day: del, dell
from _day: dal, dall
to _day: al, all
until _day: fino (al|all')
the: la, lo, i, gli
of the: della
ago: fa
in: in, nel(|la|l), negli, nei, nelle
_among: tra, fra
by: entro
_during: durante
for: per
of: di, d
from: da
starting: a partire (da|dal)
until: fino a
before: prima (di|del)
before _hour: prima delle
after: dopo
around: verso, circa
to: a
and: e, ed
or: o
_with: con
please: per (favore|piacere)
also: che, mi, io, mio, mia, è, non, se, ma, su, sul, ho, ci, si
(foreign): sei tu, tu sei, (ci|chi|dove|come|non) sei, buona (sera|notte), buon giorno,
    che (ora|ore)
things: persone, adulti, bambini, posti, biglietti
times: volt(a|e)
_zone: ora (di new york|di londra|italiana|del pacifico)
wake: sveglia(|mi|rmi), colazione
dinner: cena
move: sposta(|re), cambia(|re)
table: tavolo, appuntamento, prenotato
did: speso, pagato, comprato, ricevuto, inviato, fatto, successo, era, ero, avevo, stato
will: voglio, vorrei, sarà, devo, ricordami
christmas: natale
christmas eve: vigilia di natale
boxing day: santo stefano
new year's eve: san silvestro
new year's day: capodanno
january 6th: epifania
august 15th: ferragosto
easter: (|domenica di )pasqua
easter monday: pasquetta, lunedì (di pasqua|dell'angelo)
good friday: venerdì santo
valentine's day: san valentino
halloween: halloween
"""

RULES = (
    r"""
_among (<length>) -> in \1
_among -> between
(?<![\d#] )(?<!few )hours (?=\d)(\S+) -> _hour \1
"""
    + romance.RULES
)
