import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from torch.utils.data import DataLoader
from transformers import AutoConfig, AutoModelForMaskedLM, PreTrainedTokenizerFast

from fairseq_wlm import DataCollatorForWarpedLM, WarpRates, WlmError

WORDS = [f"w{n}" for n in range(20)]
HEAVY = WarpRates(0.5, 0.2, 0.2, 0.2, 0.2, 0.2)
INSERTING = WarpRates(0.5, 0, 0, 0, 1, 0)


def bert_tokenizer(insert=("[INSERT]",), **options):
    """With BERT's order of ids, in which 1 is no padding."""
    pieces = ["[PAD]", *WORDS, "##s", "[unused0]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    ids = {piece: id_ for id_, piece in enumerate(pieces)}
    backend = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    backend.post_processor = processors.BertProcessing(
        ("[SEP]", ids["[SEP]"]), ("[CLS]", ids["[CLS]"])
    )
    roles = {f"{role}_token": f"[{role.upper()}]" for role in ("pad", "unk", "cls", "sep", "mask")}
    inputs = ["input_ids", "token_type_ids", "attention_mask"]
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=backend,
        model_input_names=inputs,
        **roles | {"model_max_length": 32} | options,
    )
    tokenizer.add_tokens(list(insert), special_tokens=True)
    return tokenizer


def roberta_tokenizer(insert=("<insert>",)):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *(f"Ġ{word}" for word in WORDS), "<mask>"]
    backend = Tokenizer(models.WordLevel({piece: n for n, piece in enumerate(pieces)}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.ByteLevel(use_regex=False)]
    )
    backend.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    roles = {f"{role}_token": f"<{role}>" for role in ("pad", "unk", "mask")}
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=backend, bos_token="<s>", eos_token="</s>", model_max_length=32, **roles
    )
    tokenizer.add_tokens(list(insert))
    return tokenizer


TOKENIZERS = {"bert": bert_tokenizer, "roberta": roberta_tokenizer}


def pairs(tokenizer, count=60, **options):
    """The first text has the first ten words, and the second the others."""
    texts = ((WORDS[: 1 + n % 10], WORDS[10 : 11 + n % 7]) for n in range(count))
    return [tokenizer(" ".join(first), " ".join(second), **options) for first, second in texts]


def real(batch, key):
    masks = batch["attention_mask"].bool()
    return [row[mask].tolist() for row, mask in zip(batch[key], masks, strict=True)]


@pytest.mark.parametrize("kind", TOKENIZERS)
def test_labels_restore_the_text_and_special_tokens_stay(kind):
    tokenizer = TOKENIZERS[kind]()
    examples, insert = pairs(tokenizer), len(tokenizer) - 1
    rates = WarpRates(
        0.5, mask_share=0.4, keep_share=0, rand_share=0, insert_share=0.3, drop_share=0.3
    )
    batch = DataCollatorForWarpedLM(tokenizer, rates=rates)(examples)
    padding = batch["attention_mask"] == 0
    assert set(batch["input_ids"][padding].tolist()) == {tokenizer.pad_token_id}
    assert set(batch["labels"][padding].tolist()) == {-100}
    assert insert in batch["labels"]
    assert insert not in batch["input_ids"]
    assert not {*tokenizer.all_special_ids} & {*batch["labels"].flatten().tolist()}
    rows = zip(examples, real(batch, "input_ids"), real(batch, "labels"), strict=True)
    for example, tokens, labels in rows:
        text = []
        for token, label in zip(tokens, labels, strict=True):
            text += [] if label in (-100, insert) else [label]
            text += [] if label == insert or token == tokenizer.mask_token_id else [token]
        assert text == example["input_ids"]
        if kind == "roberta":
            assert tokens[tokens.index(2) + 1] == 2


def test_token_types_change_after_the_first_separator():
    tokenizer = bert_tokenizer()
    batch = DataCollatorForWarpedLM(tokenizer, rates=HEAVY)(pairs(tokenizer))
    for tokens, types in zip(real(batch, "input_ids"), real(batch, "token_type_ids"), strict=True):
        first = tokens.index(tokenizer.sep_token_id) + 1
        assert types == [0] * first + [1] * (len(tokens) - first)


@pytest.mark.parametrize("side", ["right", "left"])
def test_lists_dicts_and_padded_examples_get_one_warp(side):
    tokenizer = bert_tokenizer(padding_side=side)
    plain, padded = pairs(tokenizer), pairs(tokenizer, padding="max_length")
    forms = [plain, padded, [e["input_ids"] for e in plain]]
    forms.append(torch.tensor([each["input_ids"] for each in padded]))
    first, *others = (DataCollatorForWarpedLM(tokenizer, seed=1)(form) for form in forms)
    assert first["attention_mask"][:, 0 if side == "right" else -1].all()
    for other in others:
        assert all(torch.equal(first[key], other[key]) for key in other)


def test_whole_words_are_masked_with_their_continuations():
    tokenizer, masking = bert_tokenizer(), WarpRates(0.5, 1, 0, 0, 0, 0)
    collator = DataCollatorForWarpedLM(tokenizer, rates=masking, whole_words=True)
    masked = collator([tokenizer("w1s " * 10)])["labels"][0, 1:-1] != -100
    assert masked.sum() == 10
    assert masked[::2].tolist() == masked[1::2].tolist()


@pytest.mark.parametrize(("limit", "advice"), [(32, "cut examples at 22"), (None, "max_length")])
def test_insertions_never_exceed_the_model_nor_cut_the_text(caplog, limit, advice):
    tokenizer = bert_tokenizer(model_max_length=limit)
    examples = [tokenizer("w1 w2 " * count)["input_ids"] for count in (15, 14, 4)]
    batch = DataCollatorForWarpedLM(tokenizer, rates=INSERTING)(examples)
    assert batch["attention_mask"].sum(dim=1).tolist() == [32, 32, 14]
    rows = zip(real(batch, "input_ids"), real(batch, "labels"), strict=True)
    assert [np.array(ids)[np.array(labels) == -100].tolist() for ids, labels in rows] == examples
    assert advice in caplog.text


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ([[1] * 33], "has 33 tokens, and the model takes 32"),
        (["w1 w2"], "Tokenize each text first"),
        ([{"input_ids": [1, 2], "word_ids": [0, 1]}], "word_ids.*Remove that column"),
        ([{"input_ids": [1, 2], "attention_mask": [1]}], "one value for each id"),
        ([{"input_ids": [1], "token_type_ids": [0]}, [1]], "only some examples"),
    ],
)
def test_bad_examples_get_a_remedy(examples, message):
    with pytest.raises(WlmError, match=message):
        DataCollatorForWarpedLM(bert_tokenizer())(examples)


def test_a_label_of_the_whole_example_is_passed_on():
    examples = [{"input_ids": [1, 2], "next_sentence_label": label} for label in (1, 0)]
    batch = DataCollatorForWarpedLM(bert_tokenizer())(examples)
    assert batch["next_sentence_label"].tolist() == [1, 0]


@pytest.mark.parametrize(("kind", "name"), [("bert", "[INSERT]"), ("roberta", "<insert>")])
def test_the_advice_on_a_missing_insert_token_works(kind, name):
    tokenizer = TOKENIZERS[kind](insert=())
    with pytest.raises(
        WlmError, match=r"model.resize_token_embeddings\(len\(tokenizer\)\)"
    ) as error:
        DataCollatorForWarpedLM(tokenizer)
    exec(str(error.value).partition("Add it with ")[2].partition(", and then")[0])
    assert DataCollatorForWarpedLM(tokenizer).symbols.insert == tokenizer.get_vocab()[name]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize("own_seed", [False, True])
def test_warps_are_fresh_in_each_epoch_and_worker_and_follow_the_seed(workers, own_seed):
    tokenizer = bert_tokenizer()
    examples = [tokenizer(" ".join(WORDS))] * 4

    def two_epochs(seed):
        if not own_seed:
            torch.manual_seed(seed)
        collator = DataCollatorForWarpedLM(tokenizer, rates=HEAVY, seed=seed if own_seed else None)
        loader = DataLoader(examples, batch_size=1, collate_fn=collator, num_workers=workers)
        return [tuple(batch["input_ids"][0].tolist()) for _ in range(2) for batch in loader]

    first = two_epochs(seed=1)
    assert first == two_epochs(seed=1)
    assert len({*first, *two_epochs(seed=2)}) == 16


def minute_model(kind, tokenizer):
    config = AutoConfig.for_model(
        kind,
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad_token_id,
        max_position_embeddings=32 if kind == "bert" else 34,
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
    )
    torch.manual_seed(0)
    return AutoModelForMaskedLM.from_config(config)


@pytest.mark.slow
@pytest.mark.parametrize("kind", TOKENIZERS)
def test_a_model_of_transformers_learns_from_the_batches(kind):
    tokenizer = TOKENIZERS[kind]()
    model, collator = minute_model(kind, tokenizer), DataCollatorForWarpedLM(tokenizer, rates=HEAVY)
    examples = [*pairs(tokenizer, 15), tokenizer("w1 " * 15, "w2 " * 20, truncation=True)]
    optimizer, losses = torch.optim.Adam(model.parameters(), lr=1e-2), []
    for _ in range(30):
        loss = model(**collator(examples)).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
    assert np.mean(losses[-5:]) < 0.85 * losses[0]


@pytest.mark.slow
@pytest.mark.parametrize("kind", TOKENIZERS)
def test_trainer_repeats_a_run_under_its_seed(tmp_path, kind):
    from transformers import Trainer, TrainingArguments

    tokenizer = TOKENIZERS[kind]()

    def loss(seed):
        options = TrainingArguments(tmp_path, max_steps=10, seed=seed, use_cpu=True, report_to=[])
        collator = DataCollatorForWarpedLM(tokenizer)
        trainer = Trainer(minute_model(kind, tokenizer), options, collator, pairs(tokenizer))
        return trainer.train().training_loss

    assert loss(seed=1) == loss(seed=1) != loss(seed=2)
