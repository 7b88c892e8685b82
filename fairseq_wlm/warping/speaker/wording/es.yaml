# What the simulated speaker says in Spanish. It is model-written, and belongs to no domain.
# en.yaml explains the format.

# How to take an example apart.

endings: # The rules take a verb in -a or -e for one in -ar, said to tú or to usted. Others belong in `verbs`.
  verb: [["(?<=a)r(me|nos)?$", ""], ["[ei]r(me|nos)?$", "e"], ["^[a-zñ]+[ae]$", '\g<0>']]
  infinitive:
    - ["[aei]r(me|nos)?$", '\g<0>']
    - ["gue$", "gar"]
    - ["que$", "car"]
    - ["ice$", "izar"]
    - ["^([a-zñ]+)[ae]$", '\1ar']
  done:
    - ["[ei]r(me|nos)?$", "ido"]
    - ["gue$", "gado"]
    - ["que$", "cado"]
    - ["ice$", "izado"]
    - ["^([a-zñ]+?)(ar|arme|arnos|a|e)$", '\1ado']
  done_feminine:
    - ["[ei]r(me|nos)?$", "ida"]
    - ["gue$", "gada"]
    - ["que$", "cada"]
    - ["ice$", "izada"]
    - ["^([a-zñ]+?)(ar|arme|arnos|a|e)$", '\1ada']
  subjunctive: # As in `no apagues`.
    - ["[ei]r(me|nos)?$", "as"]
    - ["ga(r|rme|rnos)?$", "gues"]
    - ["ca(r|rme|rnos)?$", "ques"]
    - ["za(r|rme|rnos)?$", "ces"]
    - ["^([a-zñ]+?)(ar|arme|arnos|a|e)$", '\1es']
  formal: # As in `apague` and `no apague`.
    - ["[ei]r(me|nos)?$", "a"]
    - ["ga(r|rme|rnos)?$", "gue"]
    - ["ca(r|rme|rnos)?$", "que"]
    - ["za(r|rme|rnos)?$", "ce"]
    - ["^([a-zñ]+?)(ar|arme|arnos|a|e)$", '\1e']

verbs: | # Their forms, in the order of `endings`. A verb may have more rows: for usted, and with `me`.
  abre abrir abierto abierta abras abra
  abra abrir abierto abierta abras abra
  activa activar activado activada actives active
  añade añadir añadido añadida añadas añada
  añada añadir añadido añadida añadas añada
  apaga apagar apagado apagada apagues apague
  avísame avisarme avisado avisada avises avise
  baja bajar bajado bajada bajes baje
  barre barrer barrido barrida barras barra
  busca buscar buscado buscada busques busque
  búscame buscarme buscado buscada busques busque
  calienta calentar calentado calentada calientes caliente
  cambia cambiar cambiado cambiada cambies cambie
  cierra cerrar cerrado cerrada cierres cierre
  cierre cerrar cerrado cerrada cierres cierre
  comparte compartir compartido compartida compartas comparta
  compra comprar comprado comprada compres compre
  cuenta contar contado contada cuentes cuente
  cuéntame contarme contado contada cuentes cuente
  da dar dado dada des dé
  dame darme dado dada des dé
  di decir dicho dicha digas diga
  diga decir dicho dicha digas diga
  dime decirme dicho dicha digas diga
  define definir definido definida definas defina
  despiértame despertarme despertado despertada despiertes despierte
  detén detener detenido detenida detengas detenga
  detenga detener detenido detenida detengas detenga
  elige elegir elegido elegida elijas elija
  empieza empezar empezado empezada empieces empiece
  enciende encender encendido encendida enciendas encienda
  encienda encender encendido encendida enciendas encienda
  encuentra encontrar encontrado encontrada encuentres encuentre
  envía enviar enviado enviada envíes envíe
  envíe enviar enviado enviada envíes envíe
  escribe escribir escrito escrita escribas escriba
  escriba escribir escrito escrita escribas escriba
  establece establecer establecido establecida establezcas establezca
  establezca establecer establecido establecida establezcas establezca
  haz hacer hecho hecha hagas haga
  haga hacer hecho hecha hagas haga
  hazme hacerme hecho hecha hagas haga
  imprime imprimir impreso impresa imprimas imprima
  lee leer leído leída leas lea
  lea leer leído leída leas lea
  llama llamar llamado llamada llames llame
  manda mandar mandado mandada mandes mande
  mete meter metido metida metas meta
  muestra mostrar mostrado mostrada muestres muestre
  muéstrame mostrarme mostrado mostrada muestres muestre
  mueve mover movido movida muevas mueva
  mueva mover movido movida muevas mueva
  para parar parado parada pares pare
  pide pedir pedido pedida pidas pida
  pida pedir pedido pedida pidas pida
  pon poner puesto puesta pongas ponga
  ponga poner puesto puesta pongas ponga
  ponme ponerme puesto puesta pongas ponga
  prende prender prendido prendida prendas prenda
  prenda prender prendido prendida prendas prenda
  prepárame prepararme preparado preparada prepares prepare
  recuérdame recordarme recordado recordada recuerdes recuerde
  reduce reducir reducido reducida reduzcas reduzca
  reduzca reducir reducido reducida reduzcas reduzca
  repite repetir repetido repetida repitas repita
  repita repetir repetido repetida repitas repita
  reproduce reproducir reproducido reproducida reproduzcas reproduzca
  reproduzca reproducir reproducido reproducida reproduzcas reproduzca
  responde responder respondido respondida respondas responda
  responda responder respondido respondida respondas responda
  sigue seguir seguido seguida sigas siga
  sube subir subido subida subas suba
  suba subir subido subida subas suba
  suspende suspender suspendido suspendida suspendas suspenda
  traduce traducir traducido traducida traduzcas traduzca
  trae traer traído traída traigas traiga
  traiga traer traído traída traigas traiga
  tráeme traerme traído traída traigas traiga
  transfiere transferir transferido transferida transfieras transfiera
  transfiera transferir transferido transferida transfieras transfiera
  vende vender vendido vendida vendas venda

no_verbs: |
  yo tú tu él ella usted nosotros me te se le nos lo este esta ese esa eso otra nuestra alguna mucha
  quiero quiere quisiera quería necesito necesita puedo puede puedes podría podrías gustaría tengo tiene debe es
  a de en con sin por desde hasta hacia sobre entre durante y o pero si que porque como donde cuando cual cuanta
  sí hola oye vale bueno buenos buenas gracias ya ahora ayer hoy mañana siempre siete nueve once doce veinte treinta

politeness: |
  (por favor|porfa|oye|oiga|hola|vale|bueno|ok|ahora|gracias)
  (oye|oiga|hola|vale) por favor

before_action: |
  (me|nos|) (puedes|podrías|puede|podría|podés) (por favor|)
  (puede|podría) usted
  (puedo|podemos|quiero|quisiera|quería|queremos|necesito|necesitamos|me gustaría|nos gustaría|deseo)
  (tengo que|hay que|tienes que|vamos a|voy a|ayúdame a|te importa|le importaría|haz el favor de|haga el favor de)

before_thing: |
  (quiero|quisiera|quería|queremos|necesito|necesitamos|me gustaría|nos gustaría|deseo)
  (me|nos) (pones|pone|das|da|traes|trae|haces|hace|apetece)
  (dame|deme|danos|denos|tráeme|tráigame|póngame|para mí|voy a tomar|voy a querer|tomaré)

particles: | # Spanish has none, but these end a command as one does: `deja la puerta abierta`.
  (encendido|encendida|apagado|apagada|abierto|abierta|cerrado|cerrada)

pronouns: |
  (usted|por favor|usted por favor)

do: |
  {infinitive} {rest}

getting: |
  (pon|ponme|dame|trae|tráeme|prepara|hazme|pide|añade) {thing}

# Wording that changes nothing.

sounds: |
  (eh|em|ehm|mm|mmm|ah|eeh|hmm)

fillers: |
  (eh|em)
  (eh|em|ehm|mm|mmm|ah|eeh|hmm)
  (eh|em|mm) (eh|pues|bueno|este|sí)
  (pues|bueno|este|o sea|en plan|tipo|digamos|sabes|vamos|quizá)
  (eh|mm|) (a ver|vamos a ver|déjame ver|déjeme pensar|creo|un segundo|un momentito)
  (eh|mm|) (cómo se llama|cómo se dice|cómo era|ya sabes|ya sabe)

openings: | # None ends in `no`, which would make a ban of `encienda la luz`.
  (hola|buenas|hola buenas|buenos días|buenas tardes|buenas noches|qué tal|oye|oiga)
  (vale|bueno|ok|bien|sí|venga|dale|a ver) (pues|entonces|)
  (por favor|porfa|rapidito|hazme un favor y|hágame el favor y|sea tan amable y|una cosita)
  (perdona|perdone|disculpa|disculpe|perdón por molestar|siento molestarte) (pero|)
  (por cierto|sabes qué|mira|mire|ah espera|no pasa nada|no hay problema|otra cosa)
  (si no te importa|si no le importa|si no es molestia|si no es mucho pedir)
  (cuando puedas|cuando tenga un momento|antes de que se me olvide|para que no se me olvide|ahora que me acuerdo)
  (no hay prisa|no es urgente|no corre prisa|sin prisa) (pero|)
  (no tengo mucho tiempo|no me da tiempo|llego tarde|no aguanto más) (así que|)
  (estoy cansada|no me encuentro bien|no he dormido nada|no ha sido un día fácil) (así que|)
  (no estoy seguro pero|no sé bueno|no me decido|nunca hago esto pero)
  (no estoy en casa|no tengo ganas de levantarme|tengo las manos ocupadas|tenemos visita) (así que|)
  (nada especial|nada del otro mundo|lo de siempre|como la otra vez|genial|perfecto|gracias)

closings: |
  por favor
  (por favor|porfa|gracias|muchas gracias|mil gracias|por favor gracias)
  (para mí|para nosotros|ahora|ahora mismo|ya|rápido) (por favor|)
  (si no te importa|si no le importa|si no es molestia|si no hay problema|si no es mucho pedir)
  (si puedes|si puede ser|si es tan amable|cuando puedas|sería genial|te lo agradezco|se lo agradezco)
  (no hay prisa|no corre prisa|no es urgente|sin prisa|sin agobios|con calma)
  (eso es todo|nada más|y nada más|y ya está) (gracias|)
  (vale|anda|de acuerdo|creo|por qué no|como siempre|esta vez|también)
  (que|porque) (tengo prisa|no tengo tiempo|yo no puedo|no me ha dado tiempo|nunca me acuerdo|estoy cansado)
  (para que no se me olvide|antes de que se me olvide|no te olvides|no se le olvide|sin falta)
  (no me importa esperar|no soy exigente|da igual cómo|no aguanto más|es importante)
  (buen día|buenas noches|hasta luego|perdona la molestia|eres un sol)

requests: |
  (puedes|podrías|me puedes|me podrías) (por favor|) {do}
  (puede|podría|puede usted|podría usted|sería tan amable de|haga el favor de) {do}
  (no podrías|no podría usted|por qué no pruebas a|no te importaría|no estaría mal|no estaría de más) {do}
  (no olvides|no te olvides de|no se olvide de|que no se te olvide|no dejes de|acuérdate de|recuerde) {do}
  (quiero|quisiera|necesito|me gustaría|tengo que|hay que|vamos a|es hora de|intenta) {do}
  (te importa|te importaría|le importaría|sería posible|estaría bien|a ver si puedes|qué te parece) {do}
  (quiero que|necesito que|te pido que|me hace falta que) {subjunctive} {rest}
  (le pido que|le ruego que|necesito que|por favor) {formal} {rest}
  (anda|venga|dale) {verb} {rest}

# A value is taken back. The right one follows.

corrections: |
  no
  (no no perdón|ay no perdón|no mentira|no qué va)
  (no espera|espera|no espere|espere|ay espera|no un momento)
  (perdón|no perdón|ay perdón|perdona|perdone|disculpa|disculpe|uy|lo siento)
  (no|perdón|eh|) (digo|quiero decir|quería decir|quise decir)
  (mejor|no mejor|o mejor|mejor dicho|o más bien|bueno mejor|no en realidad)
  (no|espera|mejor|) (que sea|cámbialo a|cámbielo por|prefiero|que sean)
  (me equivoqué|me he equivocado|no es eso|corrijo|rectifico|qué digo|qué estoy diciendo)
  (olvida eso|olvídalo|olvídelo|cancela eso|he cambiado de idea|pensándolo bien) (mejor|)

afterthoughts: |
  (mejor|en su lugar|entonces)

restarts: | # None ends in `no`, as with `openings`.
  (no espera|espera|no espere|ay espera|no mentira|no un momento)
  (perdón|no perdón|uy perdona|digo|quiero decir|me equivoqué)
  (no mejor|o mejor|mejor dicho|pensándolo bien|empiezo de nuevo)
  (olvídalo|olvida eso|olvídelo|cancela eso|no déjalo|he cambiado de idea)

withdrawals: |
  (no|ay no|bueno|espera|mejor|) (olvídalo|olvídelo|olvida eso|déjalo|déjelo)
  (no|espera|perdón|mejor|) (cancela|cancela eso|cancélalo|cancélelo|anúlalo|retiro lo dicho)
  (no|espera|mejor|ay no) (no lo hagas|no lo haga|no hagas nada|no te molestes|no se moleste)
  (no|mejor|bueno no) (déjalo así|déjalo estar|déjelo como está|no toques nada)
  (mejor no|no mejor no|pensándolo bien no|al final no|no no no|no gracias|he cambiado de idea|era broma)
  (no|espera|bueno) (ahora no|todavía no|no hace falta|ya no hace falta|ya lo hago yo|ya no lo quiero)

# A value is ruled out.

omissions: | # An extra is to be left out.
  sin {value}
  (pero|y|eso sí|pero por favor) sin {value}
  (pero|y|) (nada de|sin nada de) {value}
  (pero|y|) no (le pongas|le ponga|le eches|añadas|incluya) {value}
  (pero|y|) (quítale|quítele|omite|evita) (el|la|) {value}
  (no quiero|no necesito|no tomo|no me gusta el|no me gusta la|no hace falta|soy alérgico a) {value}
  (que no lleve|que no tenga|no con|cero|libre de) {value}
  sin {value} (por favor|para mí|esta vez|ni nada)
  pero {value} no

contrasts: | # Another value is wanted in its place.
  (y no|pero no|no) {value}
  (y no|que no|no) {value} (esta vez|eh|como la otra vez)
  (en vez de|en lugar de) {value}
  (pero|y|) (no quiero|no he dicho|no me refiero a|no toques|nada de) {value}
  pero {value} no

exceptions: |
  (menos|excepto|salvo) {value}
  (pero no|solo que no) {value}
  (a excepción de|con excepción de|quitando|sin contar|sin incluir|exceptuando) {value}
  (mientras no sea|que no sea|con tal de que no sea|pero evita) {value}

prefaces: | # It comes before the value that is wanted.
  no {value} sino
  no {value} (sino más bien|sino solo|mejor)
  (en vez de|en lugar de) {value}

everything: |
  (todo|todos|todas|todo lo demás|todas las demás|en todas partes|cualquiera|cualquier cosa|lo que sea)

oddments: |
  (hielo|tapa|bolsa|caja|etiqueta|recibo|extras|adornos|comisión|anuncios|sonido|ruido|envoltorio|pajita|salsa)
  (sal|espuma|nueces|plástico|papel|paradas|música|fotos|aditivos|colorante)

# No request at all.

negations: |
  no {subjunctive} {rest}
  no (me|) {subjunctive} {rest}
  no {formal} {rest}
  (por favor|mejor|espera|todavía|de momento|ya|que) no ({subjunctive}|{formal}) {rest}
  no ({subjunctive}|{formal}) {rest} (todavía|aún|hoy|por ahora|nunca más|hasta que yo lo diga)
  (nunca|jamás|de ninguna manera|bajo ningún concepto) ({subjunctive}|{formal}) {rest}
  (no quiero que|no hace falta que|no es necesario que|prefiero que no|te dije que no) {subjunctive} {rest}
  (no quiero|ya no quiero|no necesito|prefiero no|no voy a|no pienso|he decidido no|al final no quiero) {do}
  (no hace falta|no es necesario|no hay que|no tienes que|no debes|no debe usted|mejor no|por favor no) {do}
  (ni se te ocurra|ni se le ocurra|no vayas a|nada de|evita|evite|deja de|te prohíbo|es pronto para) {do}
  (no te he pedido|nadie te pidió|no era mi intención|intenta no|procure no) {do}
  (al final no quiero|no quiero|no he pedido|no pedí|nunca pedí) {thing}
  (cancela|por favor cancela|quiero cancelar|anula|olvida|olvídate de) {thing}
  (al final|hoy|para mí) nada de {value}
  (no toques|no toque|deja en paz) {thing}
  {thing} (no debe estar|no tiene que estar|no debería estar) ({state}|{done_feminine})
  {thing} (fue un error|ya no hace falta|puede esperar|mejor no)

questions: |
  (está|sigue|estaba) ({state}|{done_feminine}) {thing}
  (está|sigue) {thing} ({state}|{done_feminine}) (ya|todavía|ahora|o no|)
  (por qué|desde cuándo|cuánto hace que) está ({state}|{done_feminine}) {thing}
  (dime|dígame|sabes|sabe|puedes decirme|comprueba|quiero saber) si {thing} está ({state}|{done_feminine})
  (has|ha|se ha|alguien ha) {done} (ya|) {rest}
  (quién ha|por qué has|por qué ha|cuándo has|cuándo he|cuántas veces he) {done} {rest}
  (cómo puedo|cómo se puede|cómo hago para|dónde puedo|cuándo se puede|por qué no puedo) {do}
  (debo|debería|crees que debería|cuándo hay que|sabes cómo|ibas a|te acordaste de) {do}
  (es seguro|es buena idea|es difícil|vale la pena|cuánto cuesta|cuánto se tarda en|qué pasa al) {do}
  (cuánto cuesta|cuánto vale|cuánto cuestan|qué precio tiene|qué es|qué lleva|dónde está|cómo va|cómo es) {thing}
  (está disponible|es gratis|es caro|está listo|funciona|qué tal está) {thing}
  (hay|tienen|tenéis|qué es|qué significa|conoces|conoce usted|qué opinas de) {value}
  (me recomiendas|recomienda usted|te gusta|qué sabes sobre) {thing}

remarks: |
  (ya he|ya hemos|mi mujer ha|mi hijo ya ha|un amigo ha) {done} {rest}
  (he|hemos) {done} {rest} (esta mañana|hace un rato|esta semana|sin querer|por error)
  (suelo|antes solía|acabo de|ayer quise|algún día quizá vaya a|a mi hermano le encanta|es fácil) {do}
  (gracias por|me arrepiento de|recuerdo) haber {done} {rest}
  {thing} ya (está|estaba) ({state}|{done_feminine})
  {thing} (estuvo genial|fue un desastre|salió muy caro|no estuvo mal) (ayer|la otra vez|)

# Two requests. An empty choice joins them with no word.

conjunctions: |
  y
  (y|y también|y además|y luego)

joiners: |
  y
  y
  y (luego|después|también|además)
  (luego|después|también|ah y|y de paso|y ya que estás|y al mismo tiempo|y otra cosa)
  (|y)

turns: | # One of the two is a ban.
  (pero|y|eso sí|)
  (pero|en cambio|)
