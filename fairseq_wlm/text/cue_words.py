"""The words that show what a speaker does with a request, by language. They are model-written.

A model learns far more cues than these from the simulated speaker. These few are the check on it,
and what the decoder needs to take a sentence apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from .hesitations import is_hesitation
from .words import comparable, strip_punctuation

_Words = frozenset[str]


@dataclass(frozen=True)
class CueWords:
    negating: _Words = frozenset()
    revising: _Words = frozenset()  # They correct, cancel, rule out or set a condition.
    asking: _Words = frozenset()  # A sentence that begins with one is a question.
    openers: _Words = frozenset()  # They may come before the word that begins a sentence.
    conjunctions: _Words = frozenset()
    alternatives: _Words = frozenset()
    requesting: _Words = frozenset()  # With one of these, a question may be a polite request.
    looking_back: _Words = frozenset()  # With no request before it, `but` changes nothing.
    articles: _Words = frozenset()  # With any other word that may lead up to a value unnoticed.
    pronouns: _Words = frozenset()  # In a second request, they may stand for the first's object.
    accompanying: _Words = frozenset()  # A value after one is an extra: `with cream`.
    bare_no: _Words = frozenset()  # It corrects in `latte no mocha`, and omits in `latte no milk`.
    # With one of these, leaving a value unsaid does not leave it out: `not with my visa`.
    excepting: _Words = frozenset()
    # With one of these, no other value stands in for it: `all the lights upstairs but the nursery`.
    universal: _Words = frozenset()

    @cached_property
    def reversing(self) -> _Words:
        """The words that may turn a request around."""
        return self.negating | self.revising

    def question_word(self, words: Sequence[str], language: str) -> int | None:
        """The place of the word that makes a sentence of `bare_words` a question, if any."""
        for place, word in enumerate(words):
            if word and word not in self.openers and not is_hesitation(word, language):
                return place if word in self.asking else None
        return None


_TABLES = {
    "en": {
        "negating": """no not don't dont never nope neither nor none won't wouldn't shouldn't can't
            cannot couldn't doesn't didn't mustn't needn't isn't aren't wasn't haven't hasn't""",
        "revising": """without except excluding exclude omit minus skip hold avoid apart besides but
            instead rather actually sorry wait oops mean meant correction scratch cancel undo abort
            forget nevermind disregard ignore stop unless w/o""",
        "asking": """is are was were did does has had am what what's whats which who who's whose why
            when where where's how how's should isn't aren't""",
        "openers": "hey hi hello ok okay so and oh well please sorry",
        "conjunctions": "and plus also then",
        "alternatives": "or nor",
        "requesting": """can could would will won't may might mind please shall why about chance
            possible want like need have get give""",
        "looking_back": "but sorry actually",
        "articles": "a an the my our some any it that this one",
        "pronouns": "it them that those there him her",
        "accompanying": "with extra add",
        "bare_no": "no",
        "excepting": "not",
        "universal": """all every everything everywhere everyone everybody anything anywhere anyone
            anybody except besides apart other else rest entire""",
    },
    "de": {
        "negating": "nicht nein nee nie niemals kein keine keinen keinem keiner nichts weder",
        "revising": """ohne ausser ausgenommen statt anstatt sondern lieber doch warte quatsch
            meinte entschuldigung sorry abbrechen abbruch stornieren storniere vergiss stopp""",
        "asking": """ist sind war waren hast habe hat haben wurde wurden was wer wie wo wann warum
            wieso welche welcher welches wieviel""",
        "openers": "hey hallo ok okay also und bitte ach",
        "conjunctions": "und sowie dann danach ausserdem",
        "alternatives": "oder noch",
        "requesting": """kannst könntest können könnten kann könnte
            würdest würden bitte machst darf""",
        "looking_back": "sondern sorry entschuldigung",
        "articles": "der die das den dem ein eine einen einem mein meine meinen im",
        "pronouns": "es ihn sie ihm ihr dort",
        "accompanying": "mit extra",
        "bare_no": "nein nee",
        "excepting": "nicht",
        "universal": "alle alles allen überall jede jeden jedes ausser ausgenommen sämtliche",
    },
    "es": {
        "negating": "no nunca jamás nada ni ningún ninguna ninguno tampoco",
        "revising": """sin excepto salvo menos sino mejor perdón perdona espera digo cancela
            cancelar anula olvida olvídalo déjalo""",
        "asking": """está están estaba has he ha han hay qué quién cómo dónde cuándo cuál cuáles
            cuánto cuánta cuántos cuántas""",
        "openers": "oye hola vale bueno y pues por favor",
        "conjunctions": "y e luego después también",
        "alternatives": "o u ni",
        "looking_back": "sino perdón perdona",
        "articles": "el la los las un una unos unas mi mis al del",
        "pronouns": "lo le les eso allí ahí",
        "accompanying": "con extra",
        "bare_no": "no",
        "excepting": "no",
        "universal": "todo toda todos todas cada cualquier excepto salvo menos demás",
    },
    "fr": {
        "negating": "ne pas non jamais rien ni aucun aucune",
        "revising": """sans sauf excepté hormis plutôt pardon attends attendez annule annuler
            annulez oublie oubliez""",
        "asking": """est-il est-elle sont-ils sont-elles as-tu ai-je avez-vous qui quoi quel quelle
            quels quelles combien comment pourquoi quand où qu'est-ce""",
        "openers": "salut bonjour ok alors et bon dis",
        "conjunctions": "et puis ensuite aussi",
        "alternatives": "ou ni",
        "requesting": """peux pouvez pourrais pourriez puis-je veux voulez plaît possible""",
        "looking_back": "pardon",
        "articles": "le la les un une des du mon ma mes",
        "pronouns": "lui leur ça y",
        "accompanying": "avec supplément",
        "bare_no": "non",
        "universal": "tout toute tous toutes partout chaque sauf excepté hormis",
    },
}


@cache
def cue_words(language: str) -> CueWords:
    """The cue words of a language. It has none if it has no table."""
    table = _TABLES.get(base_language(language), {})
    return CueWords(**{name: frozenset(words.split()) for name, words in table.items()})


def base_language(language: str) -> str:
    """`en`, for `en_GB` or `en-US`."""
    return language.replace("-", "_").partition("_")[0]


def bare_words(words: Sequence[str]) -> list[str]:
    """The words as the tables have them: folded, without edge marks, with a plain apostrophe."""
    return [comparable(strip_punctuation(each)).replace("\u2019", "'") for each in words]
