import pytest

from fairseq_wlm.errors import WlmError
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.workflows.fit.defaults import (
    ENGLISH,
    DataSize,
    plan_training,
    reads_as_written,
    tuning_for,
)

UPDATES = "optimization.max_update"


def plan(train=400, held_out=0, tags=9, tuning=ENGLISH, width=384, overrides=None):
    size = DataSize(train=train, held_out=held_out, intents=0, tags=tags)
    return plan_training(tuning, size, layers=6, width=width, overrides=overrides or {})


def test_the_length_follows_the_data():
    small, large = (plan(train=n).training for n in (400, 12_000))
    assert small[UPDATES] < large[UPDATES] < 5000
    epochs = [e[UPDATES] * e["dataset.batch_size"] / n for e, n in ((small, 400), (large, 12_000))]
    assert epochs[0] > 1.5 * epochs[1]
    assert plan(tags=80).training[UPDATES] > small[UPDATES]
    assert small["model.crf"] and not plan(tags=0).training["model.crf"]


def test_another_encoder_gets_longer_and_a_tiny_one_keeps_the_plain_recipe():
    other = tuning_for("en_GB", "some/bert")
    english = ENGLISH._replace(has_speaker=True)
    assert tuning_for("en_GB") == tuning_for("en", ENGLISH.encoder) == english != tuning_for("und")
    assert plan(tuning=other).training[UPDATES] > 3 * plan().training[UPDATES]
    assert "task.start_heads" not in plan(tuning=other, width=128).training


def test_held_out_examples_are_seen_as_often_as_the_others():
    overrides = {"optimization.max_epoch": "9", "dataset.batch_size": "10"}
    first, second = plan(train=360, held_out=40, width=128, overrides=overrides)
    repeats = second["task.valid_repeats"]
    epochs = first[UPDATES] * 10 / 360, second[UPDATES] * 10 / (360 + repeats * 40)
    assert sum(epochs) == repeats * epochs[1] == 9
    assert "task.valid_repeats" not in first and not second["task.start_heads"]
    assert plan().finishing is None


@pytest.mark.parametrize(
    ("text", "tags", "overrides", "expected"),
    [
        ("เปิดเพลง", ("O",), {}, True),
        ("เปิดเพลง", ("O",), {"model.crf": "false"}, False),
        ("曲をかけて", ("O",), {}, False),
        ("曲をかけて", None, {}, True),
        ("play", None, {}, False),
    ],
)
def test_text_is_read_as_written_unless_its_tags_would_suffer(text, tags, overrides, expected):
    assert reads_as_written([Utterance((text,), tags)], overrides) is expected


def test_a_users_options_win():
    changed = {"optimization.max_epoch": "2", "dataset.batch_size": "100"}
    assert plan(overrides=changed).training[UPDATES] == 10  # With 100 background sentences.
    changed = {"optimization.max_epoch": "0", UPDATES: "9", "optimization.lr": "7e-4"}
    first, second = plan(held_out=40, overrides=changed)
    assert (first["optimizer.head_lr_scale"], first[UPDATES] + second[UPDATES]) == (4, 9)
    for changed in ({"model.pooling": "first"}, {"model.intent_scale": "0"}):
        assert "task.start_heads" not in plan(overrides=changed).training
    with pytest.raises(WlmError, match="whole number above 0"):
        plan(overrides={"dataset.batch_size": "many"})
