"""Spanish."""

from . import romance

PHRASES = """
today: hoy
tomorrow: mañana
day after tomorrow: pasado mañana
yesterday: ayer
day before yesterday: anteayer, antier, antes de ayer
last night: anoche
night before last: anteanoche, antenoche
now: ahora(| mismo)
this morning: esta mañana
this afternoon: esta tarde
tonight: esta noche
in the morning: (|de |por |en |a )la mañana, una mañana, (por las|las) mañanas
every morning: cada mañana
am: de (|la )madrugada, a m, am
in the afternoon: (de|por|en|a) la tarde
at night: (de|por|en|a) la noche
noon: mediodía, medio día
at noon: al (mediodía|medio día)
_midday: del (mediodía|medio día)
midnight: (|la )medianoche, (|la )media noche
september: setiembre
weekend: fin de semana, finde
next: próxim(o|a|os|as), que (viene|entra), entrante
last: pasad(o|a|os|as), últim(o|a|os|as)
this: est(e|a)
every: cada, tod(os los|as las), siguiente, anterior, penúltim(o|a), antepasad(o|a)
end of: (fin|final|finales) de
start of: (principio|principios|comienzos) de
middle of: mediados de
second: segundo
seconds: segundos, seg, s
minutes: minuto(|s), min
hour: hora
hours: horas
_hours: h, hs
day: día
days: días, d
nights: noches
week: semana
weeks: semanas, sem
month: mes
months: meses
year: año
years: años
half: medi(o|a)
_and_half: y media
_fourth: cuarto
quarter hour: cuarto de hora
quarter: trimestre
quarters: cuartos
_thirds: tercio(|s)
few: unos (pocos|cuantos), unas (pocas|cuantas), vari(os|as)
2: un par de
and some: y (pico|algo|tantos)
_one: un, una
dozen: docena(|s)(| de)
thousand: mil
million: millón, millones
thousands: miles
hundreds: cientos
minus: menos
point: coma
%: por ciento
°: grado(|s)
kg: kilo(|s)
dollars: dólar(|es)
pounds: libra(|s)
pence: penique(|s)
pesos: peso(|s)
euro cents: céntimo(|s)
centavos: centavo(|s)
_hour: las, la
at _hour: a las, a la
around _hour: (sobre|hacia|a eso de) (las|la)
_to_hour: para (las|la)
sharp: en punto
_day: el, el día
of _day: del, del día
to _day: al
the: los
_ago: hace
in: en, dentro de
_during: durante
for: para, por
of: de
from: desde
starting: a partir (de|del)
until: hasta
between: entre
before: antes (de|del)
after: después (de|del)
day after: (|el )día (después|siguiente) (de|del|a)
day before: (|el )día (antes|anterior) (de|del|a), (|la )víspera de
to: a
and: y
or: o
_with: con
please: por favor
also: que, me, mi, mis, se, te, yo, es, no, si, pero, porque, sin, su, tu, lo, le
times: veces, vez
_zone: hora (del pacífico|del este|central|de méxico|de nueva york|de madrid|de londres)
wake: despiértame, despertador, despertarme, alarma, desayuno
dinner: cena, cenar
move: cambia(|r), mueve, mover
table: mesa, cita, reserva, reservé
did: gast(é|ado|aste|amos), pag(ué|ado), compr(é|ado), recib(í|ido), envi(é|ado), fue, fui, hice,
    tuve, hubo, era, estaba, había, pasó, ocurrió
will: quiero, voy, va, será, necesito, recuérdame
christmas: navidad
christmas eve: nochebuena
new year's eve: nochevieja, fin de año
new year's day: año nuevo
january 6th: día de (|los )reyes
easter: pascua, domingo de (pascua|resurrección)
easter monday: lunes de pascua
good friday: viernes santo
maundy thursday: jueves santo
holy saturday: sábado santo
palm sunday: domingo de ramos
ash wednesday: miércoles de ceniza
valentine's day: san valentín
halloween: halloween
(foreign): buenos días, buenas noches, santo domingo, semana santa, hoy en día,
    media mañana, gaste, compre, envie, paso, reserve
"""

RULES = (
    r"""
(next|last) (?:_day|_hour) (<span>) -> \1 \2
(1 hour|<number> hours) and half -> \1 _and_half
(?<=_hour )(<hour>) hour -> \1
"""
    + romance.RULES
)
