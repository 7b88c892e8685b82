# What the simulated speaker says in German. It is model-written, and belongs to no domain.
# en.yaml explains the format.

# How to take an example apart.

endings: # No rule fits a word such as `licht`, so it gets no forms. A verb is looked up with ss for ß.
  verb: [["^schliess(en?)?$", "schließ"], ["en$", "e"], ["(?<=e[lr])n$", "e"], ["(e|ier)$", '\1']]
  infinitive: [["^schliess(en?)?$", "schließen"], ["(?<!i)(e[lr])[en]$", '\1n'], ["(?<=ier)$|en?$", "en"]]
  done:
    - ["^schliess(en?)?$", "geschlossen"]
    - ["ier(en?)?$", "iert"]
    - ["^((be|ent|er|ver|über|wieder).+[dt])en?$", '\1et']
    - ["^((be|ent|er|ver|über|wieder).+?)(en?|(?<=e[lr])n)$", '\1t']
    - ["^(.+([dt]|[cf][hf]n))en?$", 'ge\1et']
    - ["^(.+?)(en?|(?<=e[lr])n)$", 'ge\1t']

verbs: | # Their forms, in the order of `endings`. A verb may have a row for each of its imperatives.
  ändere ändern geändert
  bestell bestellen bestellt
  bezahl bezahlen bezahlt
  brich brechen gebrochen
  bring bringen gebracht
  bringe bringen gebracht
  buch buchen gebucht
  dimm dimmen gedimmt
  dreh drehen gedreht
  erhöh erhöhen erhöht
  erinnere erinnern erinnert
  erstell erstellen erstellt
  erzähl erzählen erzählt
  fahr fahren gefahren
  fahre fahren gefahren
  finde finden gefunden
  füg fügen gefügt
  gib geben gegeben
  halt halten gehalten
  halte halten gehalten
  hol holen geholt
  kauf kaufen gekauft
  koch kochen gekocht
  lade laden geladen
  lass lassen gelassen
  leg legen gelegt
  lies lesen gelesen
  lösch löschen gelöscht
  mach machen gemacht
  nimm nehmen genommen
  öffne öffnen geöffnet
  ruf rufen gerufen
  rufe rufen gerufen
  sag sagen gesagt
  schalte schalten geschaltet
  schalt schalten geschaltet
  schick schicken geschickt
  schreib schreiben geschrieben
  schreibe schreiben geschrieben
  setz setzen gesetzt
  sperr sperren gesperrt
  spiel spielen gespielt
  starte starten gestartet
  stell stellen gestellt
  stopp stoppen gestoppt
  such suchen gesucht
  trag tragen getragen
  trage tragen getragen
  überweise überweisen überwiesen
  überweis überweisen überwiesen
  weck wecken geweckt
  zeig zeigen gezeigt
  zieh ziehen gezogen

no_verbs: |
  ich du er sie es wir ihr man mir mich uns dir ihnen ihm meine meinem meiner unsere unseren diese diesen einer
  kann kannst können könnte könntest könnten würde würdest würden möchte möchten will wollen soll sollen sollte
  muss müssen darf hätte hätten brauche brauchen gibt geht wäre werde werden
  in an am auf aus bei mit nach von vom vor zu zum zur für um ab bis ohne wegen gegen zwischen oben unten hier
  und oder aber wenn ja bitte danke hallo hey ok okay guten gute mal noch jetzt heute morgen übermorgen gerne gerade
  etwas einige beide viele nächste nächsten letzte letzten kleine kleinen grosse grossen neue neuen vier sieben

politeness: |
  (bitte|hey|hallo|ok|okay|jetzt|also|danke)
  (hey|hallo|ok|okay|jetzt) bitte

before_action: |
  (kannst|könntest|würdest) du (bitte|mal|bitte mal|vielleicht|)
  (können|könnten|würden) sie (bitte|mal|bitte mal|vielleicht|)
  (kann ich|könnte ich|darf ich|können wir|könnten wir) (bitte|)
  ich (möchte|will|muss|würde) (gern|gerne|bitte|)
  wir (möchten|wollen|müssen|würden) (gern|gerne|bitte|)
  (lass uns|lassen sie uns|du sollst|du kannst|sie können)

before_thing: |
  (ich hätte|wir hätten) (gern|gerne) (bitte|)
  (ich nehme|ich nehm|ich brauche|ich brauch|ich bekomme|ich kriege|wir nehmen|wir brauchen) (bitte|)
  (gib|bring|geben sie|bringen sie) (mir|uns) (bitte|)
  (für mich|für uns) (bitte|)

particles: |
  (an|aus|ein|auf|zu|ab|hoch|runter|herunter|rauf|zurück|weiter|hinzu|vor|lauter|leiser|heller|dunkler)

pronouns: | # With the small words that may stand between a verb and its object.
  (sie|) (mir|uns|mich|) (doch|) (bitte|mal|bitte mal|mal bitte)
  (sie|) (mir|uns|mich)
  sie

do: |
  {rest} {infinitive}

getting: |
  (mach|mach mir|bring|bring mir|gib mir|bestell|hol mir) {thing}

# Wording that changes nothing.

sounds: |
  (äh|ähm|öh|öhm|hm|hmm|ehm|mh)

fillers: |
  (äh|ähm)
  (äh|ähm|öh|öhm|hm|hmm|ehm|mh)
  (äh|ähm|hm) (äh|ähm|ja|also|so)
  (also|halt|eben|ja|na|naja|tja|so|quasi|irgendwie|sozusagen|vielleicht)
  (äh|ähm|) (mal sehen|mal überlegen|lass mich überlegen|sagen wir mal|glaub ich|sekunde|einen augenblick)
  (äh|ähm|) (wie heißt das|wie heißt es noch|wie sagt man|dings|du weißt schon|sie wissen schon)

openings: |
  (hallo|hi|hey|moin|servus|grüß dich|grüß gott|guten morgen|guten tag|guten abend)
  (ok|okay|also|gut|so|ja|na gut|alles klar|ach ja) (dann|)
  (bitte|ganz kurz|sei so gut und|seien sie so nett und|tu mir einen gefallen und|ich hab eine bitte)
  (entschuldigung|entschuldige|entschuldigen sie|sorry|tut mir leid wenn ich störe) (aber|)
  (ach übrigens|weißt du was|wissen sie was|ach warte|oh nein|kein problem|hör mal|eins noch)
  (wenn es dir nichts ausmacht|wenn es ihnen nichts ausmacht|wenn es keine umstände macht|falls es nicht stört)
  (wenn du zeit hast|wenn sie einen moment haben|bei gelegenheit|bevor ich es vergesse|damit ich es nicht vergesse)
  (keine eile|kein stress|es ist nicht dringend|es eilt nicht so sehr) (aber|)
  (ich hab nicht viel zeit|ich hab keine zeit|ich bin spät dran|ich kann nicht länger warten) (also|)
  (ich bin müde|mir geht es nicht so gut|ich hab nicht gut geschlafen|das war kein leichter tag) (also|)
  (ich bin nicht sicher aber|ich weiß nicht recht|keine ahnung|ich mach das sonst nie aber)
  (ich bin nicht zu hause|ich komm da nicht ran|ich hab keine hand frei|wir haben besuch) (also|deshalb|)
  (nichts besonderes|nichts großes|wie immer|wie letztes mal|super|prima|danke)

closings: |
  bitte
  (bitte|danke|danke schön|vielen dank|danke dir|danke ihnen|bitte danke)
  (für mich|für uns|jetzt|sofort|gleich|schnell) (bitte|)
  (wenn es dir nichts ausmacht|wenn es ihnen nichts ausmacht|wenn das kein problem ist|wenn es keine mühe macht)
  (wenn es geht|wenn möglich|wenn du kannst|wenn sie so nett wären|sei so lieb|das wäre nett|wär super)
  (keine eile|kein stress|eilt nicht|ist nicht dringend|nur keine hektik|lass dir zeit)
  (das wär's|das ist alles|sonst nichts|mehr nicht|weiter nichts) (danke|)
  (ja|okay|glaub ich|denke ich|warum nicht|wie immer|wie üblich|diesmal)
  (ich hab keine zeit|ich bin spät dran|weil ich nicht dazu komme|ich hab es nicht geschafft|ich denk nie dran)
  (damit ich es nicht vergesse|bevor ich es vergesse|und vergiss es nicht|bevor es zu spät ist)
  (ich hab es nicht eilig|ich bin nicht wählerisch|egal wie|ich halt es nicht mehr aus|es ist wichtig)
  (schönen tag noch|gute nacht|tschüss|entschuldige die störung|nichts für ungut)

requests: |
  (kannst|könntest|würdest) du (bitte|mal|vielleicht|kurz|) {do}
  (können|könnten|würden) sie (bitte|mal|vielleicht|) {do}
  (kannst du nicht mal eben|könntest du nicht mal|könnten sie nicht bitte|wollen wir nicht mal) {do}
  (ich möchte|ich will|ich würde gern|ich muss|lass uns|du kannst|du darfst jetzt|bitte|einfach|einmal) {do}
  (vergiss nicht|vergessen sie nicht|nicht vergessen|denk dran|denken sie daran) {rest} zu {infinitive}
  (wärst du so nett|wären sie so freundlich|ist es möglich|ich bitte dich|versuch mal) {rest} zu {infinitive}
  (macht es dir was aus|würde es ihnen etwas ausmachen|ich hätte nichts dagegen) {rest} zu {infinitive}
  (es wäre nett wenn du|wär super wenn du|wie wäre es wenn du) {do} (könntest|würdest)
  (nicht vergessen|wenn es nicht zu viel verlangt ist|wenn nichts dagegen spricht) bitte {do}
  {verb} (bitte|mal|doch mal|doch bitte|einfach) {rest}
  {infinitive} sie (bitte|doch bitte|) {thing} {particle}

# A value is taken back. The right one follows.

corrections: |
  (nein|nee)
  (nein nein|nee nee|ach nein|ach nee|äh nein|äh nee|oh nein)
  (nein warte|nee warte|warte|warten sie|moment|nein moment|halt stopp|stopp nein)
  (entschuldigung|sorry|nein sorry|pardon|verzeihung|ups|mein fehler|quatsch|ach quatsch|nee quatsch|blödsinn)
  (nein|äh|sorry|entschuldigung|) (ich meine|ich mein|ich meinte|ich wollte sagen)
  (nein|nee|ach|oder|) (lieber|doch lieber|besser|doch besser|doch eher)
  (nein|nee|warte|) (mach daraus|mach lieber|machen sie daraus|nimm lieber|ich nehme doch|änder das in)
  (beziehungsweise|besser gesagt|oder vielmehr|oder noch besser|korrektur|ich korrigiere)
  (falsch|stimmt nicht sondern|nein das war falsch|ich hab mich versprochen|ich hab mich vertan|was red ich)
  (streich das|vergiss das|vergessen sie das|ich hab's mir anders überlegt) (lieber|)

afterthoughts: |
  (stattdessen|dann|lieber)

restarts: |
  (nein|nee|nein nein|nein warte|nee warte|moment|halt stopp|ach nein)
  (sorry|entschuldigung|ups|quatsch|ach quatsch|ich meine|nein ich meinte)
  (oder nein|oder besser|nee doch lieber|nein anders|noch mal von vorn)
  (vergiss es|vergiss das|vergessen sie das|streich das|nee lass mal|ich hab's mir anders überlegt)

withdrawals: |
  (nein|nee|ach|ach nee|warte|) (vergiss es|vergiss das|vergessen sie es|vergessen sie das|streich das)
  (nein|nee|halt|moment|) (abbrechen|abbruch|brich das ab|kommando zurück|ich nehm das zurück)
  (nein|nee|ach|oder|warte) (doch nicht|lieber nicht|lieber doch nicht|besser nicht|mach das nicht)
  (nein|nee|ach|ach nee) (lass es|lass mal|lass gut sein|lassen sie es|lass es wie es ist|egal)
  (ach nein|ach nee|nein nein nein|oder nein|nein danke|nein stopp|war nur spaß|ich hab's mir anders überlegt)
  (nein|nee|ach|warte) (jetzt nicht|noch nicht|nicht nötig|hat sich erledigt|ich mach es selbst|brauch ich nicht)

# A value is ruled out.

omissions: | # An extra is to be left out.
  ohne {value}
  (aber|und|nur|aber bitte|ganz|diesmal) ohne {value}
  (aber|und|bitte|) (kein|keine|keinen) {value}
  (bloß kein|auf keinen fall|bitte nicht mit|nicht mit|aber nicht mit) {value}
  (aber|und|) (lass|lassen sie) {value} (weg|raus)
  (aber|und|) {value} (weglassen|bitte weglassen|brauche ich nicht|muss nicht sein)
  ich (will|möchte|mag|brauche|vertrage) (kein|keine|keinen) {value}
  (ich bin allergisch gegen|ich verzichte auf|frei von|minus|null) {value}
  (kein|keine|keinen) {value} (dazu|drin|drauf|für mich|diesmal)

contrasts: | # Another value is wanted in its place.
  nicht {value}
  (und|aber|bloß|bitte|und bitte) nicht {value}
  nicht {value} (diesmal|bitte|wie letztes mal)
  (statt|anstatt|anstelle von) {value}
  (und|aber|) (auf keinen fall|ich meine nicht|ich will nicht|kein|keine|keinen) {value}

exceptions: |
  (außer|ausser) {value}
  (aber nicht|nur nicht|bloß nicht) {value}
  (bis auf|ausgenommen|abgesehen von|mit ausnahme von) {value}
  (aber|nur) {value} (nicht|auslassen|bitte nicht)

prefaces: | # It comes before the value that is wanted.
  nicht {value} sondern
  nicht {value} (sondern lieber|sondern nur|diesmal|)
  (statt|anstatt|anstelle von) {value}

everything: |
  (alles|alle|überall|alles andere|alle anderen|sämtliche|jedes|irgendwas|egal was)

oddments: |
  (eis|deckel|tüte|karton|etikett|beleg|extras|schnickschnack|gebühr|werbung|ton|verpackung|strohhalm|soße)
  (salz|schaum|nüsse|plastik|papier|pausen|musik|bilder|zusätze|farbe|deko)

# No request at all.

negations: |
  {verb} (bitte|) nicht {rest}
  {verb} {thing} (bitte|) nicht {particle}
  {verb} {thing} (noch|jetzt|heute|bloß|doch|lieber) nicht {particle}
  {verb} (auf keinen fall|niemals|nie|bloß nicht|ja nicht|jetzt nicht|noch nicht) {rest}
  {infinitive} sie {thing} (bitte|noch|) nicht {particle}
  (bitte|) {thing} nicht {particle} {infinitive}
  (bitte|jetzt|noch|bloß|lieber|heute|) nicht {do}
  (auf keinen fall|unter keinen umständen|niemals|nie wieder|keinesfalls) {do}
  (du sollst|du darfst|du musst|du solltest|sie sollen|sie dürfen|sie müssen) (jetzt|) nicht {do}
  ich (will|möchte|wollte|werde) (doch|gar|lieber|) nicht {do}
  (du brauchst nicht|sie brauchen nicht|es ist nicht nötig|kein grund|es ist zu früh) {rest} zu {infinitive}
  (hör auf|hören sie auf|wag es nicht|ich verbiete dir|ich hab dich nicht gebeten) {rest} zu {infinitive}
  ich (will|möchte|brauche) {thing} (doch nicht|gar nicht|doch nicht mehr)
  {thing} (soll|sollen|darf|muss) nicht {state} (sein|werden)
  (storniere|bitte storniere|vergiss|vergessen sie|ich verzichte auf|doch nicht) {thing}
  {thing} (bitte stornieren|hat sich erledigt|war ein versehen|wollte ich gar nicht|kann warten)
  (doch|heute|für mich) (kein|keine|keinen) {value}
  (lass|lassen sie) {thing} (in ruhe|unverändert)

questions: |
  (ist|sind) {thing} (noch|schon|gerade|wirklich|) {state}
  (ist|sind) {thing} {state} oder nicht
  (ist|sind|wurde|wurden) {thing} (schon|) {particle} {done}
  (warum|wieso|seit wann|wie lange) (ist|sind|war) {thing} {state}
  (weißt du|wissen sie|sag mir|kannst du mir sagen|schau mal|ich frage mich) ob {thing} {state} (ist|sind)
  (hast du|haben sie|habe ich|hat jemand|haben wir) (schon|eigentlich|gerade|) {rest} {done}
  (wer hat|wann hast du|warum hast du|warum haben sie|wann habe ich|wie oft habe ich) {rest} {done}
  (wie kann ich|wie kann man|wo kann ich|wann kann man|warum kann ich nicht) {do}
  (soll ich|sollte ich|sollen wir|muss ich|muss man|darf man|wann sollte man|wolltest du gerade) {do}
  was passiert wenn (wir|sie) {do}
  (ist es sicher|lohnt es sich|ist es schwer|was kostet es|wie lange dauert es) {rest} zu {infinitive}
  (was kostet|wie viel kostet|was kosten|wie teuer ist|was ist|wo ist|wie groß ist|was gehört zu) {thing}
  (ist|sind|war) {thing} (gut|teuer|beliebt|verfügbar|fertig|kostenlos|neu|unterwegs)
  (gibt es|habt ihr|haben sie auch|was ist|was bedeutet|kennst du|kennen sie|was hältst du von) {value}
  (empfiehlst du|empfehlen sie|wie findest du|wie finden sie) {thing}

remarks: |
  (ich habe|ich hab|wir haben|er hat|sie hat|meine frau hat|jemand hat) (schon|gerade|gestern|vorhin) {rest} {done}
  (gestern|letzte woche|heute früh|aus versehen) (habe ich|hat er|haben wir) {rest} {done}
  (vielleicht werde ich irgendwann|früher musste ich immer|gestern wollte er|meine schwester will immer) {do}
  danke dass du {rest} {done} hast
  {thing} (ist|sind|war) (schon|bereits|längst) {state}
  {thing} (war|waren) (gestern|letztes mal|) (toll|schrecklich|zu teuer|nicht schlecht)

# Two requests. An empty choice joins them with no word.

conjunctions: |
  und
  (und|und noch|und auch|und dazu|sowie|plus)

joiners: |
  und
  und
  und (dann|danach|außerdem)
  (dann|danach|außerdem|anschließend|ach und|und noch was|und wenn du schon dabei bist|und gleichzeitig)
  (|und)

turns: | # One of the two is a ban.
  (aber|und|nur|)
  (aber|stattdessen|)
