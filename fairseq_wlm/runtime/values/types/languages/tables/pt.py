"""Portuguese."""

from . import romance

PHRASES = """
today: hoje
tomorrow: amanhã
day after tomorrow: depois de amanhã
yesterday: ontem
day before yesterday: anteontem, antes de ontem
now: agora
this morning: (n|)esta manhã
this afternoon: (n|)esta tarde
tonight: (n|)es(t|s)a noite
in the morning: (de|da|pela|na) manhã
am: (de|da) madrugada
in the afternoon: (de|da|à|pela|na) tarde
at night: (de|da|à|pela|na) noite
noon: meio-dia
at noon: ao meio-dia
midnight: meia-noite
_monday: segunda
tuesday: terça
_wednesday: quarta
_thursday: quinta
_friday: sexta
weekend: (fim|final) de semana
next: próxim(o|a|os|as), que vem
last: passad(o|a|os|as), últim(o|a|os|as)
this: (|n|d)es(t|s)(e|a)
every: cada, tod(o|a|os os|as as), penúltim(o|a)
after next: seguinte
before last: anterior, retrasad(o|a)
end of: (fim|final) (de|do)
start of: (início|começo) (de|do)
middle of: meados de
second: segundo
seconds: segundos, seg, s
minutes: minuto(|s), min
_hours: hora(|s), h, hs
half hour: meia hora
quarter hour: quarto de hora
day: dia
days: dias
nights: noites
week: semana
weeks: semanas
_weeks: sem
month: mês
months: meses
year: ano
years: anos
half: mei(o|a)
_and_half: e meia
quarter: trimestre
_thirds: terço(|s)
a quarter: um quarto
few: algu(ns|mas), pouc(os|as), vári(os|as)
and some: e (pouco|tal|tantos|poucos)
_one: um, uma
2: duas
dozen: dúzia(|s)(| de)
thousand: mil
million: milh(ão|ões)
billion: bilh(ão|ões)
minus: menos
point: vírgula
%: por cento
°: grau(|s)
kg: quilo(|s)
dollars: dólar(|es)
pounds: libra(|s)
pence: pence
reais: real, reais
euro cents: cêntimo(|s)
centavos: centavo(|s)
at _hour: às, as
at _hour 1: à uma(| hora)
from _hour: das
between _hour: entre as
and _hour: e as
until _hour: até (às|as)
around _hour: por volta das, pelas
before _hour: antes das
after _hour: depois das
starting _hour: a partir das
_to_hour: (para|pra) as, pras
sharp: em ponto
_day: o dia
on _day: no dia
of _day: do dia
to _day: ao dia
the: o, os
on the: no, na, nos, nas
of the: do, da
_ago: há, faz
ago: atrás
in: em, daqui(| a), dentro de
_during: durante, por
for: para, pra
of: de
since: desde
starting: a partir (de|do|da)
until: até
between: entre
before: antes (de|do|da)
after: depois (de|do|da), após
to: a, ao, à
and: e
or: ou
_with: com
please: por favor
also: que, me, eu, meu, minha, é, não, se, mas
times: vez(|es)
_zone: hor(a|ário) (de brasília|de lisboa|de nova york|do pacífico)
wake: acord(e|a|ar), despertador, alarme
dinner: jantar
move: mud(e|a|ar), remarc(a|ar), remarque
table: mesa, consulta, reserva, reservei
did: gast(ei|ou|amos), paguei, comprei, recebi, enviei, foi, fui, fiz, tive, houve, era, aconteceu
will: quero, vou, vai, será, preciso, lembre
christmas: natal
christmas eve: véspera de natal
new year's eve: véspera de ano novo, réveillon
new year's day: ano novo
easter: (|domingo de )páscoa
good friday: sexta-feira (santa|da paixão), sexta santa
ash wednesday: quarta-feira de cinzas
mardi gras: terça-feira (gorda|de carnaval)
halloween: halloween
(foreign): bom dia, que horas
"""

# Without `feira`, a weekday is an ordinal before a noun: `a segunda música`.
_ORDINAL_DAYS = {"monday": 2, "wednesday": 4, "thursday": 5, "friday": 6}
_WEEKDAY_RULES = "".join(
    f"_{day}(?= (?:<word>|times|week|<weekday>)) -> {number}th\n_{day} -> {day}\n"
    for day, number in _ORDINAL_DAYS.items()
)

RULES = (
    "\n"
    + _WEEKDAY_RULES
    + r"""
(?<![\d#] )(?<!\dth )(?<!last )day (<day>) -> _day \1
# Before a word, `sem` means without.
(<number>) _weeks$ -> \1 weeks
_weeks -> also
_ago (<length>) ago -> \1 ago
(<number>) (?:hours|_hours) ago -> \1 hours ago
"""
    + romance.RULES
)
