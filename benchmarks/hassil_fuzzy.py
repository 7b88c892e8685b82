"""hassil's fuzzy matcher, set up as Home Assistant 2026.1 has it.

Later releases of hassil have none, so this runs in an environment of its own. For each line of JSON
with a `text` and the `lists` of a home, it prints the intent and the slots, or null.
"""

import json
import signal
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

REQUIREMENTS = ("hassil==3.5.0", "home-assistant-intents==2026.1.6")
MOST_SECONDS = 3  # As our server allows. A sentence with many numbers can take it many minutes.


@cache
def matcher_for(lists: str) -> Any:
    hassil, data = import_module("hassil"), import_module("home_assistant_intents")
    fuzzy, ngram = import_module("hassil.fuzzy"), import_module("hassil.ngram")
    config, english = data.get_fuzzy_config(), data.get_fuzzy_language("en")
    models = {
        name: ngram.Sqlite3NgramModel(
            each.order, {word: str(id_) for word, id_ in each.words.items()}, each.database_path
        )
        for name, each in english.ngram_models.items()
    }
    combinations = {
        intent: {
            slots: fuzzy.SlotCombinationInfo(
                each.context_area, {*(each.name_domains or ())} or None
            )
            for slots, each in own.items()
        }
        for intent, own in config.slot_combinations.items()
    }
    return fuzzy.FuzzyNgramMatcher(
        intents=hassil.Intents.from_dict(data.get_intents("en")),
        intent_models=models,
        intent_slot_list_names=config.slot_list_names,
        slot_combinations=combinations,
        domain_keywords=english.domain_keywords,
        stop_words=english.stop_words,
        slot_lists={
            name: hassil.TextSlotList.from_tuples(each, allow_template=False)
            for name, each in json.loads(lists).items()
        },
    )


def give_up(*_: object) -> None:
    raise TimeoutError


def main() -> None:
    signal.signal(signal.SIGVTALRM, give_up)
    for row in map(json.loads, sys.stdin):
        matcher, found = matcher_for(json.dumps(row["lists"])), None
        with suppress(TimeoutError):
            signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
            found = matcher.match(row["text"], context_area="Here")
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        slots = found and {name: each.value for name, each in found.slots.items()}
        print(json.dumps(found and [found.intent_name, slots]))


if __name__ == "__main__":
    main()
