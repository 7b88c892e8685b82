"""`WarpDataset` and `masked_lm`'s options, through fairseq's own commands."""

import itertools
import json
import math

import numpy as np
import pytest
import torch
from fairseq.data import ConcatDataset, PrependTokenDataset, TokenBlockDataset
from fairseq.data.data_utils import load_indexed_dataset

import fairseq_wlm.plugin  # noqa: F401
from fairseq_wlm import WlmError
from fairseq_wlm.data.blocks import BREAK_MODES
from fairseq_wlm.tasks.warped_lm import WarpedLMConfig, WarpedLMTask
from support import PRETRAIN, assert_same_weights, read_checkpoint, refusal, run

pytestmark = pytest.mark.slow

SHORT = "--lr 1e-3 --max-tokens 512 --max-update 2 --num-workers 0 --log-format json"
TRAIN = f"fairseq-train {{}} {PRETRAIN} --arch wlm_tiny {SHORT}"
OWN_TASK = """
from fairseq.data import ConcatDataset, ResamplingDataset
from fairseq.tasks import register_task
from fairseq.tasks.masked_lm import MaskedLMConfig, MaskedLMTask

from fairseq_wlm import WarpDataset


@register_task("own_warps", dataclass=MaskedLMConfig)
class OwnWarpsTask(MaskedLMTask):
    def __init__(self, cfg, dictionary):
        super().__init__(cfg, dictionary)
        dictionary.add_symbol("<insert>")

    def load_dataset(self, split, epoch=1, combine=False, **kwargs):
        blocks = self._load_dataset_split(split, epoch, combine)
        shards = [WarpDataset(blocks, self.dictionary, seed=seed) for seed in (1, 2)]
        self.datasets[split] = ResamplingDataset(ConcatDataset(shards))
"""


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Documents of pieces from fairseq-preprocess: with word marks, and as GPT-2's numbers."""
    folder, rng = tmp_path_factory.mktemp("corpus"), np.random.default_rng(0)
    pieces = [f"▁w{n}" if n % 3 else f"s{n}" for n in range(30)]
    lines = [rng.integers(0, 30, rng.integers(1, 15) * (n % 7 != 6)) for n in range(150)]
    for name, spell in {"marked": pieces.__getitem__, "numbered": str}.items():
        (folder / "in.txt").write_text("".join(" ".join(map(spell, e)) + "\n" for e in lines))
        splits = "--trainpref in.txt --validpref in.txt"
        run(f"fairseq-preprocess --only-source {splits} --destdir {name}", folder)
    encoder = {piece.replace("▁", "Ġ"): number for number, piece in enumerate(pieces)}
    (folder / "encoder.json").write_text(json.dumps(encoder))
    (folder / "vocab.bpe").write_text("#version: 0.2\n")
    return folder


def make_task(corpus, **options):
    task = WarpedLMTask(WarpedLMConfig(data=str(corpus / "marked"), seed=1, **options))
    task.load_dataset("train")
    return task


def stock_blocks(corpus, positions, mode):
    lines = load_indexed_dataset(str(corpus / "marked" / "train"))
    blocks = TokenBlockDataset(lines, lines.sizes, positions - 1, pad=1, eos=2, break_mode=mode)
    return [each.tolist() for each in PrependTokenDataset(blocks, 0)]


@pytest.mark.parametrize("mode", BREAK_MODES)
@pytest.mark.parametrize(("insert_share", "room"), [(0, 0), (0.1, 1)])
def test_blocks_are_masked_lms_with_room_for_insertions(corpus, mode, insert_share, room):
    options = {"sample_break_mode": mode, "tokens_per_sample": 32, "insert_share": insert_share}
    dataset = make_task(corpus, **options).dataset("train")
    assert [item["original"].tolist() for item in dataset] == stock_blocks(corpus, 32 - room, mode)
    batch = dataset.collater(list(dataset))
    tokens, lengths = batch["net_input"]["src_tokens"], batch["net_input"]["src_lengths"]
    assert (lengths.numpy() <= dataset.sizes).all()
    assert dataset.sizes.max() <= 32
    assert (tokens == 2).sum() == (batch["original"] == 2).sum()
    assert 2 not in batch["target"]


@pytest.mark.parametrize("mode", ["complete", "eos"])
def test_a_line_that_masked_lm_would_skip_is_split(corpus, mode):
    dataset = make_task(corpus, sample_break_mode=mode, tokens_per_sample=8).dataset("train")
    assert dataset.sizes.max() == 8
    found = [id_ for item in dataset for id_ in item["original"][1:].tolist()]
    assert found == [*itertools.chain(*(each[1:] for each in stock_blocks(corpus, 8, mode)))]


def test_masked_lms_options_work_as_flags_and_as_keys(corpus, tmp_path):
    command = f"{TRAIN.format(corpus / 'marked')} --sample-break-mode complete_doc"
    run(f"{command} --mask-whole-words --save-dir stock", tmp_path)
    run(f"{command} --whole-words --save-dir ours", tmp_path)
    assert_same_weights(*(tmp_path / name / "checkpoint_last.pt" for name in ("stock", "ours")))
    run(
        f"wlm train pretrain task.data={corpus}/marked model=tiny task.sample_break_mode=none "
        "task.mask_whole_words=true optimization.max_update=1 checkpoint.save_dir=keys",
        tmp_path,
    )
    saved = read_checkpoint(tmp_path / "keys" / "checkpoint_last.pt")["cfg"].task
    assert (saved.sample_break_mode, saved.whole_words) == ("none", True)
    assert run(f"wlm evaluate keys/checkpoint_last.pt {corpus}/in.txt --json", tmp_path).json()
    assert "pack_lines" in refusal(f"{command} --pack-lines", tmp_path)


def test_bpe_says_where_words_begin_and_the_checkpoint_remembers(corpus, tmp_path):
    files = f"--gpt2-encoder-json {corpus}/encoder.json --gpt2-vocab-bpe {corpus}/vocab.bpe"
    run(f"{TRAIN.format(corpus / 'numbered')} --mask-whole-words --bpe gpt2 {files}", tmp_path)
    state = read_checkpoint(tmp_path / "checkpoints" / "checkpoint_last.pt")["task_state"]
    task = WarpedLMTask(WarpedLMConfig(data=str(corpus / "numbered"), seed=1, whole_words=True))
    task.load_state_dict(state)
    task.load_dataset("train")
    continuations = sorted(task.source_dictionary.index(str(n)) for n in range(0, 30, 3))
    assert np.flatnonzero(~np.array(state["word_beginnings"][:-2])).tolist() == continuations
    target = task.dataset("train").collater(range(100))["target"]
    assert not torch.isin(target[:, 2:], torch.tensor(continuations))[target[:, 1:-1] == 1].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample_break_mode": "lines"}, "one of none, complete, complete_doc, eos"),
        ({"sample_break_mode": "none", "noise": 1}, "Leave it out"),
    ],
)
def test_options_that_cannot_work_get_a_remedy(corpus, options, message):
    with pytest.raises(WlmError, match=message):
        make_task(corpus, **options)


@pytest.mark.parametrize("criterion", ["masked_lm", "label_shift"])
def test_a_stock_task_trains_roberta_on_the_wrapper(corpus, tmp_path, criterion):
    (tmp_path / "own_task").mkdir()
    (tmp_path / "own_task" / "__init__.py").write_text(OWN_TASK)
    result = run(
        f"fairseq-train {corpus}/marked --user-dir own_task --task own_warps --optimizer adam "
        f"--criterion {criterion} --arch roberta --encoder-layers 1 --encoder-embed-dim 24 "
        f"--encoder-ffn-embed-dim 24 --tokens-per-sample 32 --max-positions 40 {SHORT} --no-save",
        tmp_path,
    )
    assert math.isfinite(result.logged("valid")[0]["loss"])


def test_our_tasks_datasets_can_be_concatenated(corpus):
    shards = [make_task(corpus, tokens_per_sample=size).dataset("train") for size in (8, 32)]
    joined = ConcatDataset(shards)
    inputs = joined.collater([joined[len(shards[0]) + 3], joined[3]])["net_input"]
    real = inputs["src_tokens"].flatten()[inputs["real_indices"]]
    assert torch.equal(real, torch.cat([shards[1][3]["source"], shards[0][3]["source"]]))
