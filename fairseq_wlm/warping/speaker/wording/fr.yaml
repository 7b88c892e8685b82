# What the simulated speaker says in French. It is model-written, and belongs to no domain.
# en.yaml explains the format.

# How to take an example apart.

endings: # `formal` goes with vous. `negative` comes before `pas`, and has `n'` if a rule makes it before a vowel.
  verb: [["^étei(ns|gnez|ndre)$", "éteins"], ["^ouvrir$", "ouvre"], ["e[rz]?$", "e"]]
  infinitive: [["^étei(ns|gnez|ndre)$", "éteindre"], ["^ouvr(ez?|ir)$", "ouvrir"], ["e[rz]?$", "er"]]
  done: [["^étei(ns|gnez|ndre)$", "éteint"], ["^ouvr(ez?|ir)$", "ouvert"], ["e[rz]?$", "é"]]
  formal: [["^étei(ns|gnez|ndre)$", "éteignez"], ["^ouvrir$", "ouvrez"], ["e[rz]?$", "ez"]]
  negative:
    - ["^étei(ns|ndre)$", "n'éteins"]
    - ["^ouvrir$", "n'ouvre"]
    - ["^([aeiouéê].*ez)$", 'n''\1']
    - ["^([aeiouéê].*)er?$", 'n''\1e']
    - ["(ez?)r?$", '\1']

# Most verbs that begin with a vowel are left to the rules, since `n'allume` may be read as two words.
verbs: | # Their forms, in the order of `endings`. An irregular verb has a second row, for vous.
  achète acheter acheté achetez achète
  appelle appeler appelé appelez appelle
  baisse baisser baissé baissez baisse
  change changer changé changez change
  cherche chercher cherché cherchez cherche
  choisis choisir choisi choisissez choisis
  commande commander commandé commandez commande
  coupe couper coupé coupez coupe
  crée créer créé créez crée
  définis définir défini définissez définis
  définissez définir défini définissez définissez
  démarre démarrer démarré démarrez démarre
  descends descendre descendu descendez descends
  descendez descendre descendu descendez descendez
  dis dire dit dites dis
  dites dire dit dites dites
  donne donner donné donnez donne
  écris écrire écrit écrivez écris
  écrivez écrire écrit écrivez écrivez
  enlève enlever enlevé enlevez enlève
  envoie envoyer envoyé envoyez envoie
  fais faire fait faites fais
  faites faire fait faites faites
  ferme fermer fermé fermez ferme
  joue jouer joué jouez joue
  lance lancer lancé lancez lance
  lève lever levé levez lève
  lis lire lu lisez lis
  lisez lire lu lisez lisez
  mets mettre mis mettez mets
  mettez mettre mis mettez mettez
  monte monter monté montez monte
  montre montrer montré montrez montre
  nettoie nettoyer nettoyé nettoyez nettoie
  paie payer payé payez paie
  passe passer passé passez passe
  prends prendre pris prenez prends
  prenez prendre pris prenez prenez
  prépare préparer préparé préparez prépare
  préviens prévenir prévenu prévenez préviens
  rappelle rappeler rappelé rappelez rappelle
  réduis réduire réduit réduisez réduis
  réduisez réduire réduit réduisez réduisez
  règle régler réglé réglez règle
  remets remettre remis remettez remets
  réponds répondre répondu répondez réponds
  reprends reprendre repris reprenez reprends
  réserve réserver réservé réservez réserve
  supprime supprimer supprimé supprimez supprime
  transfère transférer transféré transférez transfère
  trouve trouver trouvé trouvez trouve
  verrouille verrouiller verrouillé verrouillez verrouille

no_verbs: |
  je j tu il elle on nous vous ils elles me m te se moi lui leur y en ce c ça cet cette ces notre votre l d qu que
  peux peut pouvez pourrais pourriez veux voulez voudrais aimerais faut est es suis ai as a avez
  à au aux de dans sur sous pour par avec sans chez vers entre contre si et ou mais comme parce
  oui merci bonjour bonsoir bonne salut ok hier encore juste vite quelque autre même quatre douze quinze trente

politeness: |
  (salut|bonjour|bonsoir|hé|ok|alors|bon|maintenant|merci|stp|svp)
  (bonjour|salut|ok|) (s'il te|s'il vous) (plaît|plait)

before_action: |
  (peux-tu|pourrais-tu|pouvez-vous|pourriez-vous|veux-tu|voulez-vous|puis-je) (me|nous|)
  (peux tu|pourrais tu|pouvez vous|pourriez vous) (me|nous|)
  (est-ce que|est ce que|) (tu peux|tu pourrais|vous pouvez|vous pourriez|je peux|on peut) (me|nous|)
  (je veux|je voudrais|j'aimerais|j'aimerais bien|je souhaite|je souhaiterais|on veut|on voudrait|nous voudrions)
  (je dois|il faut|veuillez|merci de|prière de|pense à|pensez à|aide-moi à|aidez-moi à)

before_thing: |
  (je veux|je voudrais|j'aimerais|j'aimerais bien|je souhaite|je souhaiterais|on veut|on voudrait|nous voudrions)
  (je prends|je prendrai|je prendrais|je vais prendre|on prend|on va prendre|il me faut|il me faudrait|il nous faut)
  (je voudrais avoir|j'aimerais avoir|puis-je avoir|je peux avoir|est-ce que je peux avoir|ce sera|pour moi)
  (donne|donnez|apporte|apportez|fais|faites|sers|servez|mets|mettez|prépare|préparez)(-| )(moi|nous)

particles: | # French has none, but these end a command as one does: `laisse la porte ouverte`.
  (allumé|allumée|éteint|éteinte|ouvert|ouverte|fermé|fermée)

pronouns: |
  (moi|nous|-moi|-nous)

do: |
  {infinitive} {rest}

getting: |
  (prépare|fais|donne|apporte|commande|ajoute|mets) {thing}

# Wording that changes nothing.

sounds: |
  (euh|heu|hum|hmm|ah|mmh|euhm)

fillers: |
  euh
  (euh|heu|hum|hmm|ah|mmh|euhm)
  (euh|hum) (euh|ben|bon|alors|voilà)
  (ben|bah|bon|alors|genre|du coup|voilà|quoi|disons|tu vois|vous voyez|peut-être)
  (euh|) (voyons|voyons voir|je réfléchis|je crois|une seconde|deux secondes|un instant)
  (euh|) (comment dire|comment on dit|comment ça s'appelle|c'est quoi déjà|le truc là|tu sais)

openings: |
  (bonjour|bonsoir|salut|coucou|hé|allô|rebonjour)
  (ok|d'accord|bon|alors|bon alors|oui|ouais|eh bien|allez|tiens)
  (s'il te plaît|s'il vous plaît|vite fait|sois gentil|soyez gentil|rends-moi service|j'ai une petite demande)
  (pardon|excuse-moi|excusez-moi|désolé de te déranger|désolée de vous déranger) (mais|)
  (au fait|tu sais quoi|dis donc|ah attends|oh non|pas de souci|pas de problème|écoute|encore une chose)
  (si ça ne te dérange pas|si ça ne vous dérange pas|si ça t'embête pas|si ce n'est pas trop demander)
  (quand tu peux|quand vous aurez un moment|avant que j'oublie|pour ne pas oublier|tant que j'y pense)
  (rien ne presse|ce n'est pas urgent|c'est pas pressé|y a pas le feu) (mais|)
  (je n'ai pas beaucoup de temps|j'ai pas le temps|je suis en retard|je n'en peux plus) (alors|donc|)
  (je suis crevé|je ne me sens pas bien|j'ai pas bien dormi|la journée n'a pas été facile) (alors|)
  (je ne suis pas sûr mais|je sais pas trop|je n'arrive pas à choisir|je ne fais jamais ça mais)
  (je ne suis pas chez moi|j'ai pas envie de me lever|j'ai les mains prises|on a des invités) (alors|donc|)
  (rien de spécial|rien de compliqué|comme d'habitude|comme la dernière fois|super|parfait|merci)

closings: |
  (s'il te plaît|s'il vous plaît)
  (merci|merci beaucoup|merci bien|merci d'avance|je te prie|je vous prie|s'il vous plaît merci)
  (pour moi|pour nous|maintenant|tout de suite|vite) (s'il te plaît|s'il vous plaît|)
  (si ça ne te dérange pas|si ça ne vous ennuie pas|si ça pose pas de problème|si c'est pas trop compliqué)
  (si possible|si tu peux|si vous voulez bien|quand tu peux|ce serait gentil|ce serait super)
  (rien ne presse|c'est pas urgent|ça ne presse pas|pas de stress|y a pas le feu|prends ton temps)
  (c'est tout|ce sera tout|rien d'autre|et rien de plus) (merci|)
  (d'accord|hein|tu veux bien|je pense|pourquoi pas|comme d'habitude|cette fois|aussi)
  (parce que|) (je suis pressé|j'ai pas le temps|je n'ai pas pu le faire|je n'y pense jamais|je suis fatiguée)
  (pour que je n'oublie pas|avant que j'oublie|n'oublie pas|n'oubliez pas|sans faute|sans tarder)
  (je ne suis pas pressé|je suis pas difficile|peu importe comment|je n'en peux plus|c'est important)
  (bonne journée|bonne nuit|au revoir|désolé pour le dérangement|t'es génial)

requests: |
  (peux-tu|pourrais-tu|tu peux|tu pourrais|est-ce que tu peux|tu veux bien) {do}
  (pouvez-vous|pourriez-vous|vous pouvez|vous pourriez|est-ce que vous pouvez|veuillez) {do}
  (tu ne pourrais pas|tu pourrais pas|vous ne pourriez pas|tu voudrais pas|pourquoi ne pas) {do}
  (n'oublie pas de|oublie pas de|n'oubliez pas de|n'hésite pas à|pense à|pensez à|tu n'as qu'à) {do}
  (je veux|je voudrais|j'aimerais|j'aimerais bien|je dois|il faut|il faudrait|on va) {do}
  (ça te dérangerait de|ça ne vous dérange pas de|est-il possible de|y a moyen de|ce serait bien de) {do}
  (merci de|je te demande de|je vous prie de|essaie de|il est temps de|il ne reste plus qu'à) {do}
  (vas-y|allez|tiens) {verb} {rest}
  (allez-y|) {formal} {rest}

# A value is taken back. The right one follows.

corrections: |
  non
  (non non|ah non|euh non|oh non|nan|ou non|enfin non)
  (non attends|attends|attends non|non attendez|attendez|ah non attends)
  (pardon|non pardon|euh pardon|désolé|excuse-moi|excusez-moi|oups|mince|zut non|au temps pour moi)
  (non|pardon|enfin|euh|) (je veux dire|je voulais dire)
  (ou plutôt|non plutôt|plutôt|enfin|enfin plutôt|ou mieux|non en fait|en fait non|non finalement)
  (non|en fait|finalement|attends|) (mets plutôt|mettez plutôt|disons plutôt|je préfère|remplace par)
  (je me suis trompé|je me trompe|c'est pas ça|non pas ça|je rectifie|correction|qu'est-ce que je raconte)
  (oublie ça|oubliez ça|annule ça|laisse tomber|j'ai changé d'avis|tout compte fait|réflexion faite) (plutôt|)

afterthoughts: |
  (plutôt|à la place|finalement)

restarts: |
  (non|non non|ah non|non attends|attends|non attendez)
  (pardon|non pardon|oups|je veux dire|je me suis trompé|enfin non)
  (ou plutôt|non en fait|en fait non|non finalement|je recommence|je reprends)
  (oublie ça|oubliez ça|annule ça|laisse tomber|non laisse|j'ai changé d'avis)

withdrawals: |
  (non|ah non|en fait|oh et puis|) (laisse tomber|laissez tomber|oublie|oublie ça|oubliez ça)
  (non|attends|pardon|en fait|) (annule|annule ça|annulez|annule tout|je retire ce que j'ai dit)
  (non|attends|en fait|ah non) (ne fais rien|ne faites rien|ne le fais pas|fais pas ça|surtout pas|vaut mieux pas)
  (non|en fait non|finalement) (laisse|laissez|laisse comme ça|ne touche à rien|arrête|stop)
  (en fait non|finalement non|et puis non|ah non|non non non|ou pas|non merci|j'ai changé d'avis|je plaisante)
  (non|en fait|attends) (pas maintenant|pas encore|pas la peine|c'est plus la peine|je m'en occupe|j'en veux plus)

# A value is ruled out.

omissions: | # An extra is to be left out.
  sans {value}
  (mais|et|surtout|mais surtout|par contre) sans {value}
  (mais|et|surtout|) pas de {value}
  (mais|et|) (ne mets pas|ne mettez pas|mets pas|n'ajoute pas|n'ajoutez pas) de {value}
  (mais|et|) (enlève|enlevez|retire|retirez|évite|oublie) (le|la|les) {value}
  (je ne veux pas de|je veux pas de|je ne prends pas de|pas besoin de|je n'aime pas le|j'aime pas la) {value}
  (pas avec|zéro|aucun|jamais de|je suis allergique au|je me passe de) {value}
  (sans|pas de) {value} (dedans|dessus|du tout|pour moi|cette fois|ni rien)

contrasts: | # Another value is wanted in its place.
  pas {value}
  (et|mais|surtout|et surtout|et non) pas {value}
  pas {value} (cette fois|hein|comme la dernière fois)
  (au lieu de|plutôt que|à la place de|et non) {value}
  (mais|) (je ne veux pas|je n'ai pas dit|je parle pas de|ne touche pas à) {value}

exceptions: |
  sauf (pour|) {value}
  (mais pas|juste pas|mais surtout pas) {value}
  (à part|excepté|hormis|à l'exception de|en dehors de|sans compter) {value}
  (mais laisse|mais évite|tant que ce n'est pas|du moment que c'est pas) {value}

prefaces: | # It comes before the value that is wanted.
  pas {value} (mais|)
  (non pas|pas) {value} (mais plutôt|mais juste|mais bien)
  (au lieu de|plutôt que|à la place de) {value}

everything: |
  (tout|tous|toutes|partout|tout le reste|tous les autres|tout le monde|n'importe quoi|n'importe lequel)

oddments: |
  (glaçons|couvercle|sac|boîte|étiquette|ticket|extras|chichis|frais|pub|son|bruit|emballage|paille|sauce)
  (sel|mousse|noix|plastique|papier|arrêt|musique|images|additifs|colorant|décoration)

# No request at all.

negations: |
  ne {verb} pas {rest}
  {verb} pas {rest}
  {negative} pas {rest}
  (non|surtout|s'il te plaît|attends|finalement|) {negative} pas {rest} (maintenant|pour l'instant|tout de suite|)
  ne {formal} (pas|pas encore|surtout pas|jamais) {rest}
  (ne|) {verb} (surtout pas|jamais|pas encore|pas tout de suite) {rest}
  {negative} (surtout pas|jamais|plus jamais|pas encore) {rest}
  (merci de|prière de|veuillez|tu peux|je te demande de|je vous ai dit de|fais attention à|) ne pas {do}
  (je ne veux pas|je veux pas|je ne veux plus|je ne souhaite pas|je préfère ne pas|je ne vais pas) {do}
  (il ne faut pas|faut pas|faut surtout pas|tu ne dois pas|vous ne devez pas|il vaut mieux ne pas) {do}
  (pas besoin de|pas la peine de|ce n'est pas la peine de|inutile de|pas question de|il est trop tôt pour) {do}
  (évite de|évitez de|arrête de|je t'interdis de|je refuse de|je ne t'ai pas demandé de|défense de) {do}
  (je ne veux pas|finalement je veux pas|je n'ai pas demandé|j'ai jamais demandé|finalement pas) {thing}
  (annule|tu peux annuler|je voudrais annuler|oublie|laisse tomber|laissez tomber) {thing}
  (finalement|non|pour moi) pas de {value}
  (ne touche pas à|ne touchez pas à|touche pas à) {thing}
  {thing} (ne doit pas être|ne doivent pas être|n'a pas besoin d'être) {state}
  {thing} (c'était une erreur|ce n'est plus la peine|ça peut attendre)

questions: |
  est-ce que {thing} (est|sont) (encore|déjà|toujours|bien|) {state}
  {thing} (est-il|est-elle|sont-ils|sont-elles) (encore|déjà|bien|) {state}
  {thing} (est|c'est) {state} ou pas
  (pourquoi|depuis quand|comment ça se fait que) {thing} (est|sont) {state}
  (dis-moi|dites-moi|tu sais|savez-vous|peux-tu me dire|vérifie|je me demande) si {thing} (est|sont) {state}
  (as-tu|avez-vous|ai-je|est-ce que tu as|est-ce que j'ai|est-ce qu'on a) (déjà|bien|) {done} {rest}
  (qui a|qui est-ce qui a|pourquoi tu as|pourquoi avez-vous|quand as-tu|quand est-ce que j'ai) {done} {rest}
  (comment|comment faire pour|comment on fait pour|comment je peux|où puis-je|pourquoi je ne peux pas) {do}
  (dois-je|faut-il|est-ce que je dois|est-ce qu'il faut|tu crois que je devrais|quand faut-il|tu comptes) {do}
  (est-ce risqué de|est-ce que ça vaut le coup de|combien ça coûte de|combien de temps faut-il pour) {do}
  (que se passe-t-il si on|qu'est-ce qui se passe si on|c'est grave si on) veut {do}
  (combien coûte|combien coûtent|c'est combien|quel est le prix pour|c'est quoi|où est|où en est) {thing}
  est-ce que {thing} (est disponible|est prêt|est gratuit|coûte cher|marche|vaut le coup)
  (est-ce qu'il y a|est-ce que vous avez|c'est quoi|que veut dire|tu connais|que penses-tu de) {value}
  (est-ce que vous recommandez|est-ce que tu aimes|comment tu trouves) {thing}

remarks: |
  (j'ai|on a|il a|elle a|ma femme a|quelqu'un a) (déjà|) {done} {rest}
  (j'ai|on a|il a|elle a|tu as) {done} {rest} (hier|tout à l'heure|la semaine dernière|par erreur)
  (un jour j'irai peut-être|hier je voulais|mon frère adore|c'est facile de|je viens de|j'hésite encore à) {do}
  (merci d'avoir|je regrette d'avoir|je me souviens d'avoir) {done} {rest}
  {thing} (est|était|sont) déjà {state}
  {thing} (c'était|était) (super|nul|trop cher|pas mal) (hier|la dernière fois|)

# Two requests. An empty choice joins them with no word.

conjunctions: |
  et
  (et|et aussi|et puis|ainsi que|et avec ça)

joiners: |
  et
  et
  et (puis|ensuite|aussi|après)
  (puis|ensuite|après ça|ah et|et tant que tu y es|et en même temps|et autre chose)
  (|et)

turns: | # One of the two is a ban.
  (mais|et|par contre|)
  (mais|à la place|)
