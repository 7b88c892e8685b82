"""Words that speakers use in any domain, whatever its examples had. They are model-written."""

from ...text.hesitations import is_hesitation
from ...text.words import comparable, strip_punctuation

# English words that come around any value.
AROUND_A_VALUE = frozenset(
    """yes yeah yep sure ok okay so well please thanks thank it it's its is that's that the a my
    to for on at in make think i i'd like want maybe just""".split()  # noqa: SIM905
)
# With any of these, the words are something else than a name that no list has.
NO_NAME = {
    "en": """no nope not don't dunno never nevermind nothing nobody none cancel stop quit exit wait
        hold hang second minute moment later what what's how why who where when which sorry pardon
        repeat again help can could you me forget skip back hello hi hey goodbye bye good morning
        same last other another any anyone someone something whatever else""",
    "de": "nein nicht nichts kein abbrechen stopp warte moment was wie wer hilfe hallo danke egal",
    "es": "no nada nadie cancelar cancela para espera qué cómo quién ayuda hola gracias adiós",
    "fr": "non pas rien personne annuler annule stop attends quoi comment qui aide bonjour merci",
    "it": "no non niente nessuno annulla basta aspetta cosa come chi aiuto ciao grazie",
    "nl": "nee niet niets niemand annuleren stop wacht wat hoe wie help hallo bedankt",
    "pt": "não nada ninguém cancelar cancela pare espera quê como quem ajuda olá obrigado obrigada",
}
# English words that change nothing in a request. No negation, question word or past tense is one.
_COURTESIES = AROUND_A_VALUE | frozenset(
    """hi hello hey there good morning can could would will may you we we'd us me i'll we'll let
    let's have get take need do go ahead and an some kindly love try cheers""".split()  # noqa: SIM905
)


def is_courtesy(word: str, language: str) -> bool:
    """Whether a word is only politeness or hesitation, so that it is no surprise anywhere."""
    bare = comparable(strip_punctuation(word))
    return is_hesitation(bare, language) or (language.startswith("en") and bare in _COURTESIES)
