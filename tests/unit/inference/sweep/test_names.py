from itertools import product

from fairseq_wlm.inference.sweep.names import describe_options, differing_options


def names_of(runs):
    return [describe_options(each) for each in differing_options(runs)]


def test_an_option_that_fairseq_copies_is_named_once():
    runs = [
        {"optimization.lr": [lr], "dataset.max_tokens": size, "dataset.max_tokens_valid": size}
        | {"optimizer.lr": [lr], "task.data": "text"}
        for lr, size in ((0.1, 64), (0.2, 32))
    ]
    assert names_of(runs) == [
        "optimization.lr=0.1 dataset.max_tokens=64",
        "optimization.lr=0.2 dataset.max_tokens=32",
    ]


def test_an_architecture_stands_for_its_shape_but_not_for_what_is_swept_beside_it():
    runs = [
        {"model._name": name, "model.layers": len(name), "model.crf": crf}
        for name, crf in product(("tiny", "small"), (True, None))
    ]
    assert names_of(runs)[:2] == [
        "model._name=tiny model.crf=true",
        "model._name=tiny model.crf=null",
    ]
