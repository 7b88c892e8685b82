import math
import random
from argparse import Namespace
from collections import Counter, defaultdict

import numpy as np
import pytest
import torch
from fairseq.models import FairseqEncoder, FairseqEncoderModel
from torch.nn.functional import one_hot

import fairseq_wlm.plugin  # noqa: F401 (it registers the architectures)
from fairseq_wlm.criterions.label_shift import LabelShiftCriterion
from fairseq_wlm.data.token_lines import TokenLines
from fairseq_wlm.inference import warp_scoring
from fairseq_wlm.inference.language_model import LanguageModel
from fairseq_wlm.metrics.warp_answers import AnswerCounts
from fairseq_wlm.runtime.stored.state import TaskState
from fairseq_wlm.tasks.warped_lm import WarpedLMConfig, WarpedLMTask
from fairseq_wlm.text.vocabulary import EOS, UNK, Vocabulary
from fairseq_wlm.text.warp import Operation
from fairseq_wlm.warping.rates import ALL_MASKED

WORDS = list("abcdef")
SHAPE = {"encoder_layers": 1, "encoder_embed_dim": 24, "encoder_ffn_embed_dim": 48}
ROWS = ["MASK", "KEEP", "RAND", "INSERT", "DROP", "untouched"]


class RuleEncoder(FairseqEncoder):
    """A plain encoder that answers `rule(token)` for each token, and records its batch sizes."""

    def __init__(self, dictionary, rule):
        super().__init__(dictionary)
        self.rule, self.sizes = rule, []
        self.scale = torch.nn.Parameter(torch.ones(()))

    def forward(self, src_tokens, src_lengths):
        assert src_lengths.tolist() == (src_tokens != self.dictionary.pad()).sum(dim=1).tolist()
        self.sizes.append(src_tokens.numel())
        return {"encoder_out": self.scale * one_hot(self.rule(src_tokens), len(self.dictionary))}


def make_task(**options):
    task = WarpedLMTask(WarpedLMConfig(seed=1, tokens_per_sample=16, **options))
    task.task_state = TaskState(Vocabulary(WORDS, phrases=[(4, 5), (6, 7, 8)]), None)
    return task


def with_rule(rule, **options):
    task = make_task(**options)
    return LanguageModel(FairseqEncoderModel(RuleEncoder(task.source_dictionary, rule)), task)


@pytest.fixture
def text(tmp_path):
    rng = random.Random(0)
    lines = (" ".join(rng.choices(WORDS, k=rng.randint(1, 20))) for _ in range(120))
    (tmp_path / "text.txt").write_text("\n".join(lines) + "\n")
    return tmp_path / "text.txt"


def test_a_model_that_always_says_insert_has_full_recall_and_little_precision(text):
    insert = make_task().vocabulary.insert
    scores = with_rule(lambda tokens: torch.full_like(tokens, insert)).evaluate(text)["objective"]
    answers = scores["answers"]
    assert list(answers) == ROWS
    inserted = answers.pop("INSERT")
    assert (inserted["target"], inserted["input"], inserted["insert"]) == (100, 0, None)
    assert [row["insert"] for row in answers.values()] == [100] * 5
    assert scores["insert_recall"] == 100
    everything = inserted["tokens"] + sum(row["tokens"] for row in answers.values())
    assert scores["insert_precision"] == pytest.approx(100 * inserted["tokens"] / everything)


def test_a_model_that_repeats_its_input_is_right_where_that_is_the_target(text):
    scores = with_rule(lambda tokens: tokens).evaluate(text)["objective"]
    answers = scores["answers"]
    for name in ("KEEP", "untouched"):
        assert (answers[name]["target"], answers[name]["input"]) == (100, None)
    assert [answers[name]["input"] for name in ("MASK", "RAND", "INSERT")] == [100] * 3
    # A dropped token may be the same as the next, which carries its label.
    assert 0 < answers["DROP"]["target"] == pytest.approx(100 - answers["DROP"]["input"])
    assert (scores["insert_precision"], scores["insert_recall"]) == (None, 0)


def test_without_insertions_every_token_of_the_text_is_in_one_row(text):
    model = with_rule(lambda tokens: torch.full_like(tokens, UNK), insert_share=0, drop_share=0)
    scores = model.evaluate(text)["objective"]
    assert {name: row["other"] for name, row in scores["answers"].items()} == dict.fromkeys(
        ["MASK", "KEEP", "RAND", "untouched"], 100
    )
    assert sum(row["tokens"] for row in scores["answers"].values()) == len(text.read_text().split())
    assert (scores["insert_precision"], scores["insert_recall"]) == (None, None)


def test_a_right_insert_for_a_plugins_insertion_does_not_change_the_precision():
    counts, stutter = AnswerCounts(insert=9), 12
    counts.add(
        operations=np.array([Operation.INSERT, Operation.NONE, stutter]),
        inputs=np.array([4, 5, 5]),
        targets=np.array([9, 5, 9]),
        answers=np.array([9, 9, 9]),
    )
    assert counts.insert_precision == 50
    assert counts.table({stutter: "STUTTER"})["STUTTER"]["target"] == 100


def test_a_large_vocabulary_gets_smaller_batches_and_the_same_answers(text, monkeypatch):
    model = with_rule(lambda tokens: tokens)
    expected = model.evaluate(text)["objective"]["answers"]
    monkeypatch.setattr(warp_scoring, "LOGITS_PER_BATCH", 40 * len(model.vocabulary))
    sizes = model.model.encoder.sizes
    sizes.clear()
    assert model.evaluate(text)["objective"]["answers"] == expected
    assert max(sizes[1:]) <= 40  # The first batch is the masked text's.


def test_a_plain_encoder_fills_and_scores():
    model = with_rule(lambda tokens: torch.full_like(tokens, 5))
    assert model.fill("a <mask> c")["masks"][0]["candidates"][0]["piece"] == "b"
    total = math.log(math.e + len(model.vocabulary) - 1)
    nats = [each.nats for each in model.score(["b b b", "a"])]
    assert nats == pytest.approx([3 * (total - 1), total])


def answers_token_by_token(model, dataset, insert):
    """The table's counts from a loop over each block alone, and then over each of its tokens."""
    counts = defaultdict(Counter)
    for index in range(len(dataset)):
        warp = dataset.warp(np.array([index]))
        inputs = dataset.batch(np.array([index]))["net_input"]
        everywhere = torch.ones_like(inputs["masked_tokens"])
        coarse = {"coarse": inputs["coarse"]} if "coarse" in inputs else {}
        logits, _ = model(inputs["src_tokens"], masked_tokens=everywhere, **coarse)
        rows = warp.tokens[0], warp.operations[0], warp.origins[0], logits.argmax(dim=1).tolist()
        for token, code, origin, answer in zip(*rows, strict=True):
            name = Operation(code).name if code else "untouched"
            if name == "untouched" and token <= EOS:
                continue
            target = insert if name == "INSERT" else warp.original[0, origin - (name == "DROP")]
            kinds = {insert: "insert", token: "input", target: "target"}  # The last one wins.
            counts[name][kinds.get(answer, "other")] += 1
    return counts


@pytest.mark.parametrize("arch", ["wlm", "ambert", "roberta"])
def test_real_models_agree_with_a_plain_loop_and_with_the_criterion(text, arch):
    task = make_task()
    torch.manual_seed(0)
    model = task.build_model(
        Namespace(_name=arch, arch=arch, encoder_attention_heads=2, **SHAPE)
    ).eval()
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.5)  # For varied answers.
    loaded = LanguageModel(model, task)
    scores = loaded.evaluate(text)
    objective = scores["objective"]

    lines = TokenLines.of_lists(task.vocabulary.encode_lines(text.read_text().splitlines()))
    dataset = task.warp_lines(lines, task.warper, 0, 16)
    counts = answers_token_by_token(model, dataset, task.vocabulary.insert)
    for name in ROWS:
        row = dict(objective["answers"][name])
        assert row.pop("tokens") == (tokens := counts[name].total())
        found = {kind: share for kind, share in row.items() if share}
        assert found == pytest.approx({k: 100 * n / tokens for k, n in counts[name].items()})

    for found, warper in ((objective, task.warper), (scores, task.warper_at(ALL_MASKED))):
        dataset = task.warp_lines(lines, warper, 0, 16)
        batch = dataset.batch(np.arange(len(dataset)))
        _, _, log = LabelShiftCriterion(task)(model, batch)
        logged = LabelShiftCriterion.derived_metrics({k: float(v) for k, v in log.items()})
        assert found["perplexity"] == pytest.approx(logged["ppl"], rel=1e-5)
        assert found["accuracy"] == pytest.approx(logged["accuracy"])
        for name, each in found.get("operations", {}).items():
            assert each["perplexity"] == pytest.approx(logged[f"{name.lower()}_ppl"], rel=1e-5)
            assert each["accuracy"] == pytest.approx(objective["answers"][name]["target"])

    assert len(loaded.fill("a <mask> c")["masks"]) == 1
    assert loaded.score(["a b c", "d"])[1].nats == pytest.approx(loaded.score(["d"])[0].nats, 1e-4)
