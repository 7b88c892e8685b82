"""Train and run Rasa's DIET, in Rasa's own environment. `benchmarks.diet` starts it in a folder.

It reads `nlu.yml` and `texts.json`, and writes `diet.json`.
"""

import asyncio
import json
import re
import time
from pathlib import Path
from typing import Any

# The pipeline that `rasa init` suggests, without the parts that no example here would train.
CONFIG = """\
recipe: default.v1
language: en
pipeline:
  - name: WhitespaceTokenizer
  - name: RegexFeaturizer
  - name: LexicalSyntacticFeaturizer
  - name: CountVectorsFeaturizer
  - {name: CountVectorsFeaturizer, analyzer: char_wb, min_ngram: 1, max_ngram: 4}
  - name: DIETClassifier
    epochs: 100
    constrain_similarities: true
    random_seed: 1
    intent_classification: HAS_INTENTS
  - name: EntitySynonymMapper
"""


async def answer_all(agent: Any, texts: list[str]) -> tuple[list[Any], float]:
    await agent.parse_message(texts[0])  # It compiles its graph.
    started = time.perf_counter()
    answers = [await agent.parse_message(each) for each in texts]
    return answers, (time.perf_counter() - started) / len(texts)


def main() -> None:
    started = time.perf_counter()
    from rasa.core.agent import Agent
    from rasa.model_training import train_nlu

    # With a single intent to classify, DIET would learn nothing, and not even the entities.
    intents = re.findall(r"- intent: (\S+)", Path("nlu.yml").read_text(encoding="utf-8"))
    config = CONFIG.replace("HAS_INTENTS", json.dumps(len(intents) > 1))
    Path("config.yml").write_text(config, encoding="utf-8")
    model = train_nlu("config.yml", "nlu.yml", "models")
    training = time.perf_counter() - started
    texts = json.loads(Path("texts.json").read_text(encoding="utf-8"))
    answers, each = asyncio.run(answer_all(Agent.load(model), texts))
    for answer in answers if len(intents) == 1 else ():
        answer["intent"] = {"name": intents[0]}
    found = {"training_seconds": training, "request_ms": 1000 * each, "answers": answers}
    Path("diet.json").write_text(json.dumps(found, default=float), encoding="utf-8")


if __name__ == "__main__":
    main()
