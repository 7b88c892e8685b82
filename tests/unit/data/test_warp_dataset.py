import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from fairseq.data import (
    AppendTokenDataset,
    ConcatDataset,
    Dictionary,
    PrependTokenDataset,
    ResamplingDataset,
    SortDataset,
    SubsampleDataset,
    TokenBlockDataset,
)
from fairseq.data.indexed_dataset import MMapIndexedDataset, MMapIndexedDatasetBuilder
from fairseq.tasks import FairseqTask

from fairseq_wlm import WarpDataset, WarpRates, WlmError
from fairseq_wlm.extensions.ambert.warper import GrainedWarper
from fairseq_wlm.text.vocabulary import Vocabulary
from fairseq_wlm.text.warp import Operation
from fairseq_wlm.training.repairs.loader_workers import end_workers_with_epoch

WORDS = [f"▁w{n}" if n % 4 else f"w{n}" for n in range(60)]
HEAVY = WarpRates(0.5, 0.2, 0.2, 0.2, 0.2, 0.2)


def make_dictionary(symbols=("<mask>", "<insert>")):
    dictionary = Dictionary()
    for word in (*WORDS, "madeupword0000", *symbols):
        dictionary.add_symbol(word)
    return dictionary


DICTIONARY = make_dictionary()
INSERT = DICTIONARY.index("<insert>")


def binarized(prefix, seed, lines=120):
    rng = np.random.default_rng(seed)
    builder = MMapIndexedDatasetBuilder(f"{prefix}.bin", np.uint16)
    for length in rng.integers(0, 30, lines):
        builder.add_item(torch.tensor([*rng.integers(4, 64, length), 2]))
    builder.finalize(f"{prefix}.idx")
    return MMapIndexedDataset(str(prefix))


@pytest.fixture
def lines(tmp_path):
    return binarized(tmp_path / "first", seed=0)


def blocks(lines, mode="none"):
    return TokenBlockDataset(lines, lines.sizes, 40, pad=1, eos=2, break_mode=mode)


def restored(source, target, operations, insert=INSERT, pad=1):
    """The text, recovered from a warp as a perfect model would."""
    text = []
    for token, label, operation in zip(source, target, operations, strict=True):
        assert (label == pad) == (operation == Operation.NONE)
        assert (label == insert) == (operation == Operation.INSERT)
        text += [] if label in (pad, insert) else [label]
        text += [token] if operation in (Operation.NONE, Operation.DROP) else []
    return text


def rows_of(batch, pad=1):
    """The source, target and operations of each row, without padding."""
    operations = torch.zeros_like(batch["target"])
    operations[batch["target"] != pad] = batch["operations"]
    inputs = batch["net_input"]
    padded = torch.stack([inputs["src_tokens"], batch["target"], operations], dim=1)
    for row, length in zip(padded, inputs["src_lengths"], strict=True):
        assert (row[:2, length:] == pad).all()
        yield row[:, :length].tolist()


def fields_of(item):
    return [item[key].tolist() for key in ("source", "target", "operations")]


INNER = {
    "indexed": lambda lines: lines,
    "blocks": blocks,
    "masked_lm's": lambda lines: PrependTokenDataset(blocks(lines, "complete"), 0),
    "appended": lambda lines: AppendTokenDataset(blocks(lines), 2),
    "blocks of any": lambda lines: blocks(ConcatDataset([lines]), "complete_doc"),
    "bare list": lambda lines: [lines[n][:-1] for n in range(len(lines))],
}


@pytest.mark.parametrize("whole_words", [False, True])
@pytest.mark.parametrize("inner", INNER)
def test_any_token_dataset_is_warped_reversibly_and_keeps_its_symbols(lines, inner, whole_words):
    tokens = INNER[inner](lines)
    warped = WarpDataset(tokens, DICTIONARY, seed=1, rates=HEAVY, whole_words=whole_words)
    batch = warped.collater(list(warped))
    assert set(batch["net_input"]) == {"src_tokens", "src_lengths"}
    assert set(batch["operations"].tolist()) == {1, 2, 3, 4, 5}
    for index, row in enumerate(rows_of(batch)):
        source, target, _ = row
        text = tokens[index].tolist()
        assert restored(*row) == text == warped[index]["original"].tolist()
        assert fields_of(warped[index]) == row
        assert len(source) <= warped.size(index)
        assert [id_ for id_ in source if id_ < 4] == [id_ for id_ in text if id_ < 4]
        assert not {0, 2} & {*target}
        assert not {DICTIONARY.index("madeupword0000"), DICTIONARY.index("<insert>")} & {*source}


def test_rates_count_the_text_and_not_its_symbols(tmp_path):
    lines = binarized(tmp_path / "many", seed=1, lines=6000)
    warped = WarpDataset(PrependTokenDataset(blocks(lines, "complete"), 0), DICTIONARY)
    counts = np.bincount(warped.batch(np.arange(len(warped)))["operations"])[1:]
    assert counts / (lines.sizes - 1).sum() == pytest.approx([0.09, *[0.015] * 4], rel=0.08)


def test_special_symbols_may_lie_anywhere():
    dictionary = Dictionary()
    dictionary.symbols = ["[PAD]", *WORDS, "[INSERT]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    dictionary.indices = {symbol: id_ for id_, symbol in enumerate(dictionary.symbols)}
    dictionary.pad_index, dictionary.unk_index = 0, 62
    dictionary.bos_index, dictionary.eos_index = 63, 64
    texts = [[63, *[1, 2, 3] * length, 64, 1, 2, 64] for length in range(1, 40)]
    warped = WarpDataset(list(map(torch.tensor, texts)), dictionary, rates=HEAVY)
    batch = warped.collater(list(warped))
    assert [restored(*row, insert=61, pad=0) for row in rows_of(batch, pad=0)] == texts
    assert set(batch["target"].flatten().tolist()) == {0, 1, 2, 3, 61}
    assert 65 in batch["net_input"]["src_tokens"]


def test_a_vocabulary_serves_as_the_dictionary(lines):
    ours, theirs = (
        WarpDataset(blocks(lines), each)
        for each in (Vocabulary([*WORDS, "madeupword0000"]), DICTIONARY)
    )
    assert list(map(fields_of, ours)) == list(map(fields_of, theirs))


def test_whole_words_may_be_a_flag_for_each_id():
    begins_word = torch.ByteTensor([id_ % 2 == 0 for id_ in range(len(DICTIONARY))])
    masking = WarpRates(0.5, 1, 0, 0, 0, 0)
    warped = WarpDataset([torch.arange(4, 64)], DICTIONARY, rates=masking, whole_words=begins_word)
    firsts, seconds = warped[0]["operations"].view(-1, 2).T
    assert firsts.tolist() == seconds.tolist()
    assert firsts.sum() == 15


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dictionary": make_dictionary(["<mask>"])}, r'Call dictionary.add_symbol\("<insert>"\) '),
        ({"dictionary": make_dictionary([])}, r'add_symbol\("<mask>"\) and .*"<insert>"'),
        ({"dictionary": WORDS}, "Give a fairseq Dictionary"),
        ({"dataset": [{"source": [4]}]}, "item 0 of the list .* not a 1-d tensor"),
        ({"dataset": [torch.ones(3)]}, "not a 1-d tensor of ids"),
        ({"whole_words": [1, 0]}, "a flag for each symbol"),
        ({"rates": HEAVY, "warper": object()}, "not both"),
    ],
)
def test_bad_arguments_get_a_remedy(arguments, message):
    with pytest.raises(WlmError, match=message):
        WarpDataset(**{"dataset": [torch.tensor([4])], "dictionary": DICTIONARY} | arguments)


def test_the_epoch_reaches_the_inner_dataset_and_an_item_keeps_its_own(lines):
    resampled = ResamplingDataset(lines)
    warped = WarpDataset(resampled, DICTIONARY, rates=HEAVY)
    unread, first = list(warped), list(map(fields_of, warped))
    warped.set_epoch(2)
    assert list(map(fields_of, unread)) == list(rows_of(warped.collater(unread))) == first
    expected = ResamplingDataset(lines, epoch=2)
    for index, item in enumerate(warped):
        assert restored(*fields_of(item)) == expected[index].tolist()
        assert len(item["source"]) <= warped.sizes[index] <= expected.sizes[index] + 3


def test_two_shards_with_one_seed_have_other_patterns():
    shards = (torch.randint(4, 64, (50, 40)) for _ in range(2))
    one, other = (WarpDataset(shard, DICTIONARY, seed=1) for shard in shards)
    assert all(
        a["operations"].tolist() != b["operations"].tolist()
        for a, b in zip(one, other, strict=True)
    )


COMPOSITIONS = {
    "concatenated": lambda a, b: ConcatDataset([a, b], [2, 1]),
    "sorted": lambda a, b: SortDataset(ConcatDataset([a, b]), [-np.arange(len(a) + len(b))]),
    "resampled": lambda a, b: ResamplingDataset(a, size_ratio=1.5),
    "subsampled": lambda a, b: SubsampleDataset(a, 0.5),
    "nested": lambda a, b: ResamplingDataset(
        ConcatDataset([SubsampleDataset(a, 0.5), ConcatDataset([ResamplingDataset(b), a])])
    ),
}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("composition", COMPOSITIONS)
def test_fairseqs_wrappers_give_the_right_text_in_batches_that_fit(tmp_path, lines, composition):
    shards = lines, binarized(tmp_path / "second", seed=1, lines=70)
    np.random.seed(0)  # noqa: NPY002 (SubsampleDataset draws on it.)
    plain = COMPOSITIONS[composition](*shards)
    np.random.seed(0)  # noqa: NPY002
    warped = COMPOSITIONS[composition](*(WarpDataset(e, DICTIONARY, rates=HEAVY) for e in shards))

    def epoch_rows(epoch, workers):
        batches = FairseqTask(SimpleNamespace()).get_batch_iterator(
            warped, max_tokens=150, max_positions=40, epoch=epoch, num_workers=workers
        )
        batches = list(end_workers_with_epoch(batches).next_epoch_itr(shuffle=False))
        assert max(batch["target"].numel() for batch in batches) <= 150
        return [row for batch in batches for row in rows_of(batch)]

    sources = []
    for epoch in (1, 2):
        rows = epoch_rows(epoch, workers=0)
        plain.set_epoch(epoch)
        order = warped.ordered_indices()
        assert [restored(*row) for row in rows] == [plain[index].tolist() for index in order]
        assert rows == [fields_of(warped[index]) for index in order]
        sources.append({tuple(source) for source, _, _ in rows if len(source) > 10})
    assert not sources[0] & sources[1]
    assert epoch_rows(2, workers=2) == rows


def test_samplers_of_other_datasets_are_left_as_they_are(lines):
    assert type(ResamplingDataset(lines)) is ResamplingDataset
    unsorted = ResamplingDataset(WarpDataset(lines, DICTIONARY), batch_by_size=False)
    assert unsorted.ordered_indices().tolist() == list(range(len(lines)))


def test_a_spawned_worker_can_be_sent_the_dataset(lines):
    warped = WarpDataset(PrependTokenDataset(blocks(lines), 0), DICTIONARY)
    assert fields_of(pickle.loads(pickle.dumps(warped))[5]) == fields_of(warped[5])


def test_datasets_of_other_dictionaries_share_no_batch(lines):
    other = make_dictionary(["<insert>", "<mask>"])
    joined = ConcatDataset([WarpDataset(lines, each) for each in (DICTIONARY, other)])
    with pytest.raises(WlmError, match="differ in their kind, dictionary"):
        joined.collater([joined[0], joined[len(lines)]])


def test_shards_of_phrases_keep_both_streams_in_one_batch():
    vocabulary = Vocabulary(WORDS, phrases=[(5, 6)])
    warper = GrainedWarper(vocabulary, HEAVY)
    texts = [torch.tensor([0, *[5, 6, 7] * length, 2]) for length in (2, 9)]
    shards = [WarpDataset([text], vocabulary, warper=warper) for text in texts]
    joined = ConcatDataset(shards)
    coarse = joined.collater([joined[1], joined[0]])["net_input"]["coarse"]
    alone = [each.collater([0])["net_input"]["coarse"] for each in reversed(shards)]
    assert list(rows_of(coarse)) == [row for batch in alone for row in rows_of(batch)]


def test_the_package_offers_the_wrapper_without_loading_torch():
    code = "import sys, fairseq_wlm as f; print('WarpDataset' in f.__all__, 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True False\n"
