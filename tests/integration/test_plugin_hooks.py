"""A plugin from outside the package can do what the extensions do."""

import pytest

from support import read_checkpoint, refusal, run

PLUGIN = """
from fairseq.models import register_model

from fairseq_wlm import WlmError
from fairseq_wlm.models.config import WlmConfig, register_architecture
from fairseq_wlm.models.heads import TokenHead
from fairseq_wlm.models.warped import WarpedModel
from fairseq_wlm.tasks.warped_lm import WarpedLMTask
from fairseq_wlm.text.warp import shift_labels
from fairseq_wlm.warping.warper import Warper


class CopyingWarper(Warper):
    def other_views(self, warp):
        return {"copy": warp}


@WarpedLMTask.register_warper
def warper_of_twins(task, rates):
    return CopyingWarper(task.vocabulary, rates) if "twin" in task.model_cfg._name else None


@register_model("twin", dataclass=WlmConfig)
class Twin(WarpedModel):
    @classmethod
    def build_model(cls, cfg, task):
        model = cls(cfg, len(task.vocabulary))
        model.second_head = TokenHead(model.shape, len(task.vocabulary))
        model.insert = task.vocabulary.insert
        return model

    @classmethod
    def check_start(cls, cfg, start, data):
        if "twin" not in cfg._name:
            raise WlmError("a twin stays a twin.")

    def require_exportable(self, checkpoint):
        raise WlmError("a twin is not exported.")

    def forward(self, *args, copy=None, **kwargs):
        output, extra = super().forward(*args, **kwargs)
        if copy is not None:
            inputs = copy["net_input"]
            states = self.encoder(inputs["src_tokens"], inputs["label_indices"])
            targets = shift_labels(
                copy["original"], copy["operations"], copy["origins"], self.insert
            )
            loss = self.second_head(states, self.encoder.tokens.weight, targets)
            extra = {"token_losses": {"second": loss}}
        return output, extra


register_architecture("twin", "twin_thin", fixed={"encoder_layers": 1})
"""
TRAIN = "wlm train pretrain task.data=text optimization.max_update=2 common.log_format=json"
TWIN = "twin/checkpoint_last.pt"


def test_a_plugins_model_trains_with_its_own_warper_loss_and_checks(here):
    command = f"{TRAIN} model=auto model._name=twin_thin checkpoint.save_dir=twin"
    (logged,) = run(command, here, setup=PLUGIN).logged("valid")
    assert logged["second_ppl"] > 1
    assert read_checkpoint(here / TWIN)["cfg"].model.encoder_layers == 1

    fill = f"wlm fill {TWIN} <mask>"
    assert "--user-dir" in refusal(fill, here)
    run(fill, here, setup=PLUGIN)
    go_on = f"{TRAIN} model=auto checkpoint.finetune_from_model={TWIN}"
    assert "stays a twin" in refusal(go_on, here, setup=PLUGIN)
    assert "not exported" in refusal(f"wlm export-hf {TWIN} --out hf", here, setup=PLUGIN)


@pytest.mark.parametrize(
    ("module", "register", "path"),
    [("loading", "file", "corpus/text.txt"), ("checkpoints", "checkpoint", "lm.pt")],
)
def test_a_plugin_says_what_a_file_loads_as(here, module, register, path):
    plugin = f"""
from fairseq_wlm.inference.{module} import register_{register}_loader
from fairseq_wlm.inference.scoring import LineScore, Scorer

class Constant(Scorer):
    method = "constant"

    def score(self, lines):
        return [LineScore(nats=0, tokens=1, unknown=0) for _ in lines]

register_{register}_loader(lambda *given: Constant())
"""
    scores = run(f"wlm perplexity {path} corpus/text.txt --json", here, setup=plugin).json()
    assert (scores["method"], scores["perplexity"]) == ("constant", 1)


# Any number of topics for a sentence, each with a sigmoid of its own.
TOPICS = """
from dataclasses import dataclass, replace

import numpy as np
from torch.nn.functional import binary_cross_entropy_with_logits

from fairseq_wlm.data.labelled_dataset import LabelledDataset
from fairseq_wlm.data.token_lines import TokenLines
from fairseq_wlm.format_registry import RegisteredFormat, register_format
from fairseq_wlm.runtime.heads import Head, register_head
from fairseq_wlm.text.label_kinds import LabelKind, register_label_kind
from fairseq_wlm.text.utterance import LabelSet, Utterance

@dataclass(frozen=True)
class Post(Utterance):
    topics: tuple = ()
    kind_name = "topics"

@dataclass(frozen=True)
class Topics(LabelSet):
    names: tuple = ()
    kind_name = "topics"
    sentence_outputs = property(lambda self: len(self.names))

    def state(self):
        return super().state() | {"topics": list(self.names)}

@register_head
class TopicHead(Head):
    key, metric_names = "topics", ["all_topics"]

    def targets(self, gold):
        return np.array([[n in each.topics for n in self.labels.names] for each in gold], "f4")

    def loss(self, logits, batch):
        return binary_cross_entropy_with_logits(logits, batch["topics"], reduction="sum")

    def decode(self, logits, examples):
        found = (tuple(np.array(self.labels.names)[row > 0]) for row in logits)
        return [replace(each, topics=topics) for each, topics in zip(examples, found)]

    def count(self, gold, predicted):
        right = sum(set(a.topics) == set(b.topics) for a, b in zip(gold, predicted))
        return [], {"posts": len(gold), "right_posts": right}

    @staticmethod
    def metrics(sums):
        return {"all_topics": 100 * sums["right_posts"] / sums["posts"]} if "posts" in sums else {}

class TopicKind(LabelKind):
    example_name, label_name, model_description = "post", "topics", "a model of topics"

    def read_labels(self, state):
        return Topics((), (), "all_topics", names=tuple(state["topics"]))

    def example_state(self, example):
        return [example.words, example.topics]

    def read_example(self, state):
        return Post(tuple(state[0]), topics=tuple(state[1]))

    def labels_in(self, examples):
        return {"topics"}

    def statistics(self, examples):
        return {"topics": sum(len(each.topics) for each in examples)}

    def hold_out(self, examples, seed):
        return examples[12:], examples[:12]

    def learn_labels(self, train, vocabulary):
        return self.read_labels({"topics": sorted({n for each in train for n in each.topics})})

    def encode(self, example, vocabulary):
        return vocabulary.encode_words(example.words)

    def heads(self, labels):
        return [TopicHead(labels)]

    def dataset(self, rows, labels, vocabulary, *, max_positions, seed):
        pieces = [sum(self.encode(row.utterance, vocabulary), []) for row in rows]
        return LabelledDataset(TokenLines.of_lists(pieces), rows, labels, seed, max_positions)

def read_posts(lines, collector):
    collector.metric = "all_topics"
    for words in map(str.split, lines[1:]):
        collector.add_example(Post(tuple(words), topics=tuple({"jazz", "noon"} & set(words))))

register_label_kind("topics", TopicKind)
register_format(RegisteredFormat(
    name="posts", description="posts", read_labelled=read_posts,
    recognises=lambda path, lines: lines[0] == "#posts",
))
"""


def test_a_plugin_adds_a_kind_of_label(here):
    (here / "posts").write_text("#posts\n" + "play jazz\nat noon\njazz at noon\nstop\n" * 30)
    assert run("wlm inspect posts --json", here, setup=TOPICS).json()["topics"] == 120
    run("wlm prepare-labels posts --tokenizer lm.pt --out data", here, setup=TOPICS)
    train = (
        "wlm train finetune_sentences task.data=data checkpoint.finetune_from_model=lm.pt "
        "checkpoint.save_dir=out dataset.batch_size=4 optimization.max_epoch=3 "
        "optimization.lr=[2e-3]"
    )
    run(train, here, setup=TOPICS)
    best = "out/checkpoint_best.pt"
    assert read_checkpoint(here / best)["extra_state"]["best"] == 100
    assert "no plugin loads" in refusal(f"wlm predict {best} posts", here, setup=TOPICS)
    for command in (f"wlm predict {best} posts", "wlm inspect data"):
        assert "unknown kind (topics)" in refusal(command, here)
