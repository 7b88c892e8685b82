"""French."""

from . import romance

PHRASES = """
today: aujourd'hui
tomorrow: demain
day after tomorrow: après-demain
yesterday: hier
day before yesterday: avant-hier
now: maintenant
this morning: ce matin
this afternoon: cet(|te) après-midi, cet aprèm
this evening: ce soir
tonight: cette nuit
in the morning: (|du |le |au )matin, (dans la|en) matinée
in the afternoon: (|de l'|l'|dans l')après-midi
in the evening: (|du |le |au )soir, (dans la|en) soirée
at night: (de la|dans la|la) nuit
last night: la nuit dernière
noon: midi
midnight: minuit
weekend: week-end, weekend
next: prochain(|e|s|es), qui vient
last: derni(er|ère|ers|ères), passé(|e)
this: ce, cet, cette
every: chaque, tous les, toutes les, avant-derni(er|ère)
after next: suivant(|e), d'après, en huit
before last: précédent(|e), d'avant
end of: fin(| de| du)
start of: début(| de| du)
middle of: mi, milieu (de|du)
second: second, seconde
seconds: secondes, sec, s
minutes: minute(|s), min, mn
_hours: heure(|s), h
day: jour, journée
days: jours
_days: j
nights: nuits
week: semaine
weeks: semaines, sem
month: mois, mois-ci
year: an, année
years: ans, années
half: demi(|e)
half hour: demi-heure
quarter: quart, trimestre
quarters: quarts
_thirds: tiers
quarter hour: quart d'heure
45 minutes: (trois|3) quarts d'heure
few: quelques, plusieurs
and some: et quelques, et des poussières
#: (|une )(dizaine|quinzaine|vingtaine|trentaine|cinquantaine|centaine)(| de| d')
_one: un, une
dozen: douzaine(|s)(| de| d')
thousand: mille
million: million(|s)
billion: milliard(|s)
minus: moins
point: virgule
%: pour cent, pourcent
°: degré(|s)
kg: kilo(|s)
pounds: livre(|s)
pence: penny, pence
euro cents: centime(|s)
sharp: pile, précises
_day: le
of _day: du
to _day: au
until _day: jusqu'au
the: la, les, l
_ago: il y a
in: dans, en, d'ici
_during: pendant, durant
for: pour
of: de, d
starting: à partir (de|du|d'), dès
since: depuis
until: jusqu'à
between: entre
before: avant
day after: (|le )lendemain d(e|u)
day before: (|la )veille d(e|u)
after: après
later: plus tard
around: vers
at: à
and: et
or: ou
_with: avec
please: s'il (te|vous) plaît, svp, stp
also: que, qu, qui, je, me, moi, mon, ma, mes, il, est, ne, pas, si, mais, sur, chez, des, nous
times: fois
_zone: heure (de new york|de paris|de londres|de montréal|du pacifique|de l est)
wake: réveille(|z|r), réveil, alarme
dinner: dîner
move: déplace(|r|z), décale(|r|z), change(|r|z)
table: table, rendez-vous, réservé
did: dépensé, payé, acheté, reçu, envoyé, était, étais, avait, avais, eu, s'est passé
will: veux, voudrais, vais, va, sera, rappelle
christmas: noël
christmas eve: (réveillon|veille) de noël
new year's eve: saint-sylvestre, réveillon du nouvel an
new year's day: jour de l'an, nouvel an
easter: (|dimanche de )pâques
easter monday: lundi de pâques
good friday: vendredi saint
mardi gras: mardi gras
ascension day: (|jeudi de l')ascension
pentecost: pentecôte
whit monday: lundi de pentecôte
november 1th: toussaint
valentine's day: saint-valentin
halloween: halloween
(foreign): depense, paye, achete, passe, reserve, tout à l'heure, quelle heure
"""

RULES = (
    r"""
# Before a word, `j` means I.
(<number>) _days$ -> \1 days
_days -> also
(<number>|few) month -> \1 months
"""
    + romance.RULES
)
