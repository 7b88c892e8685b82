"""The encoder and the training options that suit a data set. All were chosen on dev splits."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from fairseq_wlm.errors import WlmError
from fairseq_wlm.recogniser.simulated import ALL_FEATURES
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import HAN_AND_KANA, is_unspaced
from fairseq_wlm.warping.speaker.phrasing import has_speaker

Options = dict[str, Any]


class Tuning(NamedTuple):
    """An encoder, with the hyperparameters that were tuned for its language's default one."""

    encoder: str
    tiny_rate: float  # The learning rate for 2 layers of width 128, from which the others follow.
    recipe: Mapping[str, Any]  # Changes to `finetune_robust`.
    has_background: bool  # Whether our background sentences are in its language.
    has_speaker: bool = False  # Whether the simulated speaker knows the language.
    is_default: bool = True  # Another encoder may not have been trained to embed sentences.


class DataSize(NamedTuple):
    """What the defaults need to know of prepared data."""

    train: int
    held_out: int  # The examples that are the validation split, since the user gave none.
    intents: int
    tags: int

    @property
    def examples(self) -> int:
        return self.train + self.held_out

    @property
    def is_small(self) -> bool:
        return self.examples < _MANY_EXAMPLES


class Plan(NamedTuple):
    """The options for a recipe, in each of its runs."""

    training: Options
    finishing: Options | None  # It goes on from the first, and learns what that held out.


ENGLISH = Tuning(
    "sentence-transformers/all-MiniLM-L6-v2",
    tiny_rate=1.56e-3,
    recipe={
        "task.noise": 0.7,
        "task.noise_features": "-".join(ALL_FEATURES),
        "criterion.slot_weight": 0.6,
    },
    has_background=True,
)
MULTILINGUAL = Tuning(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    tiny_rate=1e-3,
    recipe={"criterion.slot_weight": 0.6},
    has_background=False,
)

_TINY_WIDTH = 128
_HEAD_RATE = 3e-3
_MANY_EXAMPLES = 4000
_UPDATES_FOR_STANCES = 210  # The speaker's cues take as long to learn from few examples as many.
_STUDENT_BATCH, _STUDENT_EPOCHS = 32, 18
_LEAST_FOR_STUDENT, _LEAST_FOR_LABEL = 40_000, 800  # Sentences: in all, and for each label.
_SAVES = 8  # Checkpoints in a long run, so that a kill loses at most an eighth of it.
_LEAST_UPDATES_TO_SAVE = 100  # A wide model's checkpoint takes as long to write as several do.


def tuning_for(language: str, encoder: str | None = None) -> Tuning:
    tuning = ENGLISH if language.partition("_")[0] == "en" else MULTILINGUAL
    tuning = tuning._replace(has_speaker=has_speaker(language))
    if encoder is None:
        return tuning
    is_default = encoder in (ENGLISH.encoder, MULTILINGUAL.encoder)
    return tuning._replace(encoder=encoder, is_default=is_default)


def reads_as_written(examples: Sequence[Utterance], overrides: Mapping[str, str]) -> bool:
    """Whether the text has no spaces, and is best read in the encoder's pieces.

    A slot cannot end within a piece, as 13% of MASSIVE's Japanese ones do. Chinese and Japanese
    characters mean something by themselves, so with slots they are read one by one.
    """
    if not is_unspaced(each.text for each in examples):
        return False
    if not any(each.tags for each in examples):
        return True
    with_han = sum(bool(re.search(f"[{HAN_AND_KANA}]", each.text)) for each in examples)
    # Only a CRF can give the characters of one piece different tags.
    return with_han < len(examples) / 2 and overrides.get("model.crf", "").lower() != "false"


def plan_training(
    tuning: Tuning, size: DataSize, layers: int, width: int, overrides: Mapping[str, str]
) -> Plan:
    """The runs that suit the data and the encoder.

    The user's `overrides` win. A length among them is that of both runs together.
    """
    options: Options = {
        **tuning.recipe,
        "task.out_of_scope": True,
        "model.crf": bool(size.tags),
        "dataset.batch_size": 16 if size.is_small else 32,
    }
    # A tiny encoder has too little knowledge to preserve, and the recipe's defaults suit it.
    if width > _TINY_WIDTH:
        options |= _gentle_rates(tuning, size, layers, width, overrides) | _variations(size)
        if overrides.get("model.pooling", "mean") == "mean":
            options |= _from_embeddings(tuning, size, overrides)
        if tuning.has_speaker:
            options |= _speaker(size)

    def suitable_updates(per_epoch: int) -> int:
        updates = updates_for(size, per_epoch, width, tuning.is_default)
        if _number(options.get("task.speaker_share", 0)):
            return max(updates, min(_UPDATES_FOR_STANCES, 2 * updates))
        return updates

    options |= overrides
    return _in_runs(options, size, width, suitable_updates)


def plan_distillation(tuning: Tuning, size: DataSize, overrides: Mapping[str, str]) -> Plan:
    """The same for a student. Its text is made anew in each epoch, so it can train for long."""
    options: Options = {
        **tuning.recipe,
        "task.noise": tuning.recipe.get("task.noise", 1.0),
        "task.out_of_scope": True,
        "model.crf": bool(size.tags),
        **_variations(size),
        **_from_embeddings(tuning, size, overrides),
        **(_speaker(size) if tuning.has_speaker else {}),
        "dataset.batch_size": _STUDENT_BATCH,
        **overrides,
    }
    sentences = max(_LEAST_FOR_STUDENT, _LEAST_FOR_LABEL * (size.intents + size.tags))
    least = sentences // _count(options, "dataset.batch_size")
    return _in_runs(options, size, _TINY_WIDTH, lambda epoch: max(_STUDENT_EPOCHS * epoch, least))


def _in_runs(
    options: Options, size: DataSize, width: int, suitable_updates: Callable[[int], int]
) -> Plan:
    """Divide the training between the runs. `suitable_updates` is given an epoch's."""

    def per_epoch(count: int) -> int:
        """The updates for `count` examples, and the names and background sentences among them."""
        count += size.intents if str(options.get("task.intent_names")).lower() == "true" else 0
        count += round(count * _number(options.get("task.background_share", 0)))
        return math.ceil(count / _count(options, "dataset.batch_size"))

    whole = per_epoch(size.examples)
    if "optimization.max_update" in options:
        updates = _count(options, "optimization.max_update")
    elif "optimization.max_epoch" in options:
        updates = _count(options, "optimization.max_epoch") * whole
    else:
        updates = suitable_updates(whole)
    if not size.held_out:
        return Plan(_scheduled(options, updates, whole, width), finishing=None)

    # With one epoch in `repeats`, and the held-out examples that often in each, the finishing run
    # leaves every example seen equally often. Slots are slow to learn, so they hold out for longer.
    repeats = 3 if size.tags else 2
    first, second = per_epoch(size.train), per_epoch(size.train + repeats * size.held_out)
    later = max(round(updates * second / (second + (repeats - 1) * first)), 1)
    finishing = options | {"task.valid_repeats": repeats}
    if size.tags or not size.is_small:  # Otherwise the means of all examples beat the trained head.
        finishing["task.start_heads"] = False
    return Plan(
        training=_scheduled(options, max(updates - later, 1), first, width),
        finishing=_scheduled(finishing, later, second, width),
    )


def updates_for(size: DataSize, per_epoch: int, width: int, is_default: bool) -> int:
    """The length of training."""
    if width <= _TINY_WIDTH or not is_default:
        # 25 epochs for 400 examples, and 6 for 12,000. A tiny encoder's cost little.
        epochs = min(25 * (400 / size.examples) ** 0.42, 60) * (2.5 if width <= _TINY_WIDTH else 1)
        return max(round(epochs), 2) * per_epoch
    epochs = 6 * (500 / size.examples) ** 0.2
    if not size.is_small:
        epochs = 4 if size.tags else 2.5
    # The encoder knows less of slots than of intents, so each tag needs updates of its own.
    least = 100 + 3 * size.tags if size.tags else 0
    return max(round(epochs * per_epoch), min(least, 60 * per_epoch))


def _gentle_rates(
    tuning: Tuning, size: DataSize, layers: int, width: int, overrides: Mapping[str, str]
) -> Options:
    from fairseq_wlm.tasks.run_options import suitable_learning_rate

    given = _number(overrides.get("optimization.lr", "0").strip("[]"))
    # A few intents ask less of the encoder than slots do, or than many examples can teach.
    for_tiny = tuning.tiny_rate / 2 if size.is_small and not size.tags else tuning.tiny_rate
    rate = given or suitable_learning_rate(layers, width, for_tiny)
    return {
        "model.freeze_embeddings": True,
        "optimization.lr": rate,
        "optimizer.head_lr_scale": max(round(_HEAD_RATE / rate), 1),
    }


def _variations(size: DataSize) -> Options:
    if not size.tags:
        return {"task.noisy_share": 0.25}
    return {
        "task.noisy_share": 0.5,
        "task.short_share": 0.1 if size.is_small else 0,
        "task.swapped_share": 0.5 if size.is_small else 0,
    }


def _speaker(size: DataSize) -> Options:
    """Much of what the speaker says teaches no intent, and without slots that is all there is."""
    if size.tags:
        return {"task.speaker_share": 0.8 if size.is_small else 0.25}
    return {"task.speaker_share": 0.35 if size.is_small else 0.15, "criterion.stance_weight": 0.3}


def _from_embeddings(tuning: Tuning, size: DataSize, overrides: Mapping[str, str]) -> Options:
    """The options that build on the encoder's own sentence embeddings."""
    options: Options = {"model.pooling": "mean"}
    if not _number(overrides.get("model.intent_scale", 1)):
        return options
    options |= {"model.intent_scale": 3.3, "task.start_heads": True, "task.intent_names": True}
    if tuning.has_background and size.is_small:
        options |= {"task.background_share": 0.25, "dataset.batch_size": 20}
    elif tuning.has_background:
        options |= {"task.background_share": 0.06}
    return options


def _scheduled(options: Options, updates: int, per_epoch: int, width: int) -> Options:
    """The options for a run of that length."""
    epochs = math.ceil(updates / per_epoch)
    least = math.ceil(_LEAST_UPDATES_TO_SAVE / per_epoch) if width > _TINY_WIDTH else 1
    # Validation calibrates, which is slow. A run that ends by max_update validates at its end.
    schedule = {
        "dataset.validate_interval": epochs + 1,
        "checkpoint.save_interval": max(math.ceil(epochs / _SAVES), least),
        "common.log_interval": 10,
    }
    return schedule | options | {"optimization.max_epoch": 0, "optimization.max_update": updates}


def _number(value: object) -> float:
    """A user's number, or 0 if it is not a finite one above that. The trainer reports it."""
    with suppress(ValueError):
        return number if 0 < (number := float(str(value))) < math.inf else 0
    return 0


def _count(options: Mapping[str, Any], key: str) -> int:
    if not str(options[key]).isdecimal() or not int(options[key]):
        raise WlmError(f"{key} is {options[key]!r}. Give a whole number above 0.")
    return int(options[key])
