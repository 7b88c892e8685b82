import json
import os
import random

import pytest
import torch
from transformers import AutoConfig, AutoModelForQuestionAnswering, AutoTokenizer, RobertaTokenizer

import fairseq_wlm
from fairseq_wlm.extensions.questions.formats import read_questions
from fairseq_wlm.formats.source import Source
from fairseq_wlm.inference.answerer import Answerer
from hugging_face import TINY_BERT, varied_sentences
from support import SHARED, needs_shared, read_checkpoint, refusal, run

# A window is 32 pieces, so most passages have several.
TRAIN = (
    "wlm train finetune_sentences task.data=data checkpoint.finetune_from_model=lm.pt "
    "checkpoint.save_dir=out dataset.batch_size=8 dataset.validate_interval=2 "
    "optimization.max_epoch=2 optimization.lr=[1e-3] model.max_positions=32"
)
BEST = "out/checkpoint_best.pt"
FILLERS = ["play", "some", "the", "in", "me", "up"]


def write_spans(path):
    """The answer is "At  NOON", as it is written, if the passage has it."""
    rng, articles = random.Random(0), []
    for number in range(160):
        before, after = (" ".join(rng.choices(FILLERS, k=rng.randint(1, 20))) for _ in "ab")
        answers = [{"text": "At  NOON", "answer_start": len(before) + 1}] * (number % 3 > 0)
        context = f"{before} {'At  NOON' * len(answers)} {after}"
        asked = {"id": f"q{number}", "question": "when", "answers": answers}
        paragraph = {"context": context, "qas": [asked]}
        articles.append({"title": f"article {number // 8}", "paragraphs": [paragraph]})
    path.write_text(json.dumps({"data": articles}))


def write_choices(path):
    rng, rows = random.Random(0), []
    for _ in range(120):
        options = rng.sample(FILLERS, rng.randint(1, 3))
        options.insert(right := rng.randint(0, len(options)), "jazz")
        article = " ".join(rng.choices(FILLERS, k=rng.randint(3, 30)))
        rows.append(
            {"article": article, "question": "_", "options": options, "answer": "ABCD"[right]}
        )
    path.write_text("\n".join(map(json.dumps, rows)))


@pytest.mark.parametrize("model", ["auto", "ambert"])
@pytest.mark.parametrize(("write", "metric"), [(write_spans, "f1"), (write_choices, "accuracy")])
def test_questions_train_and_each_command_counts_alike(here, phrases, write, metric, model):
    write(here / "given.json")
    run(f"wlm prepare-labels given.json --tokenizer {phrases / 'phrases'} --out data", here)
    run(f"{TRAIN} model={model}", here)
    answerer, saved = fairseq_wlm.load(here / BEST), read_checkpoint(here / BEST)
    assert isinstance(answerer, Answerer)
    valid = answerer.evaluate(here / "data", "valid")[metric]
    assert 90 < valid == pytest.approx(saved["extra_state"]["best"], abs=0.01)

    predicted = run(f"wlm predict {BEST} given.json", here).stdout
    scores = run("wlm score given.json - --json", here, predicted).json()
    assert scores == answerer.evaluate(here / "given.json")
    for stream in ("fine", "coarse") if model == "ambert" else ():
        answerer.use_stream(stream)
        assert answerer.evaluate(here / "given.json")[metric] > 80
    if metric == "accuracy":
        reply = answerer.predict({"question": "_", "context": "play", "choices": ["up", "jazz"]})
        assert (reply["label"], reply["answer"]) == (1, "jazz")
        return
    assert set(json.loads(predicted).values()) >= {"At  NOON", ""}
    threshold = answerer.labels.answers.threshold
    assert 0 < threshold != 0.5  # Which is where it starts.
    asked = {"question": "when", "context": "play me some"}
    assert answerer.predict(asked)["answer"] == ""
    assert answerer.predict(asked, reject_below=0)["answer"]
    train, valid = (
        {json.loads(row)["question"]["article"] for row in path.read_text().splitlines()}
        for path in (here / "data/train.labels.jsonl", here / "data/valid.labels.jsonl")
    )
    assert valid
    assert valid.isdisjoint(train)


WITHOUT_NLTK = """
import sys

from fairseq_wlm.extensions.questions.answerer import QuestionAnswerer

sys.modules["nltk"] = None
QuestionAnswerer.replies = None  # The refusal must come before any question is answered.
"""


def test_cmrc_without_its_extra_is_refused_before_any_long_work(here):
    # The English keeps the share of <unk> below what prepare-labels refuses.
    passages = ("甲乙丙" + "丁" * n + " to" * (3 + n // 2) for n in range(20))
    rows = ({"question": "谁", "context": passage, "answer": "乙"} for passage in passages)
    (here / "given.json").write_text("\n".join(map(json.dumps, rows)))
    (here / "replies.json").write_text('{"0": "乙"}', encoding="utf-8")
    run("wlm prepare-labels given.json --tokenizer lm.pt --out data", here, setup=WITHOUT_NLTK)
    train = f"{TRAIN} optimization.max_update=1"
    assert "[cmrc]" in refusal(train, here, setup=WITHOUT_NLTK)
    assert not list(here.glob("out/*.pt"))
    run(train, here)
    for command in (f"evaluate {BEST} given.json", "score given.json replies.json"):
        assert "[cmrc]" in refusal(f"wlm {command}", here, setup=WITHOUT_NLTK)
    run(f"wlm predict {BEST} given.json", here, setup="import sys; sys.modules['nltk'] = None")


@torch.no_grad()
def answer_of_transformers(model, tokenizer, question, context):
    """The best span of at most 30 pieces, by trying each in each of the tokenizer's windows."""
    windows = {"max_length": 384, "stride": 128, "return_overflowing_tokens": True}
    encoded = tokenizer(
        question, context, truncation="only_second", return_offsets_mapping=True, **windows
    )
    spans = []
    for row, offsets in enumerate(encoded["offset_mapping"]):
        names = [name for name in tokenizer.model_input_names if name in encoded]
        output = model(**{name: torch.tensor([encoded[name][row]]) for name in names})
        starts, ends = output.start_logits[0].tolist(), output.end_logits[0].tolist()
        inside = [n for n, part in enumerate(encoded.sequence_ids(row)) if part == 1]
        inside = [n for n in inside if context[slice(*offsets[n])].strip()]
        spans += (
            (starts[a] + ends[b], offsets[a][0], offsets[b][1])
            for a in inside
            for b in inside
            if 0 <= b - a < 30
        )
    _, start, end = max(spans)
    return context[start:end].strip(), len(encoded["input_ids"])


def assert_answers_as_transformers(source, asked, here):
    """Returns how many of the passages have several windows."""
    run(f"wlm import-hf {source} --out qa.pt", here)
    rows = (json.dumps({"question": question, "context": context}) for question, context in asked)
    ours = run("wlm predict qa.pt", here, "\n".join(rows)).json()
    model = AutoModelForQuestionAnswering.from_pretrained(source).eval()
    tokenizer = AutoTokenizer.from_pretrained(source)
    theirs = [answer_of_transformers(model, tokenizer, *each) for each in asked]
    assert list(ours.values()) == [answer for answer, _ in theirs]
    return sum(windows > 1 for _, windows in theirs)


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_an_imported_head_answers_as_in_transformers(here, tiny_bert, byte_pieces, family):
    tokenizer = AutoTokenizer.from_pretrained(TINY_BERT)
    tokenizer = tokenizer if family == "bert" else RobertaTokenizer.from_pretrained(byte_pieces)
    shape = {"hidden_size": 32, "intermediate_size": 40, "num_attention_heads": 4}
    shape["type_vocab_size"] = 2 if family == "bert" else 1
    config = AutoConfig.for_model(family, vocab_size=len(tokenizer), num_hidden_layers=2, **shape)
    torch.manual_seed(1)
    model = AutoModelForQuestionAnswering.from_config(config)
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    model.save_pretrained(here / "hf")
    tokenizer.save_pretrained(here / "hf")
    texts = varied_sentences(60)
    asked = [(texts[n], " ".join(texts[n : 4 * n + 1])) for n in range(1, 13)]
    assert assert_answers_as_transformers(here / "hf", asked, here) > 3
    if family == "roberta":
        return
    assert "cannot be exported" in refusal("wlm export-onnx qa.pt --out onnx", here)
    assert "cannot be exported" in refusal("wlm export-hf qa.pt --out exported", here)
    assert "Use `wlm predict`" in refusal("wlm fill qa.pt <mask>", here)
    assert "has no questions" in refusal("wlm predict qa.pt", here, "play some jazz")
    answerer = fairseq_wlm.load(here / "qa.pt")
    with pytest.raises(fairseq_wlm.WlmError, match="without choices"):
        answerer.predict({"question": "a", "context": "b", "choices": ["c", "d"]})
    with pytest.raises(fairseq_wlm.WlmError, match="half of a character"):
        answerer.predict({"question": "a", "context": "caf\udce9"})

    write_spans(here / "given.json")
    run("wlm prepare-labels given.json --tokenizer qa.pt --out data", here)
    untuned = "checkpoint.finetune_from_model=qa.pt optimization.lr=0 optimization.max_update=1"
    run(f"wlm train finetune_sentences task.data=data checkpoint.save_dir=out {untuned}", here)
    questions = [{"question": question, "context": context} for question, context in asked]
    assert fairseq_wlm.load(here / BEST).predict(questions, 0) == answerer.predict(questions)


@needs_shared
@pytest.mark.skipif(not os.environ.get("WLM_LARGE_MODELS"), reason="set WLM_LARGE_MODELS=1")
def test_distilbert_answers_squad_as_in_transformers(tmp_path):
    questions = read_questions(Source(SHARED / "reading/squad/dev-v1.1.json.xz"))
    long = [each for each in questions if len(each.passage) > 2000]
    sample = [*random.Random(0).sample(questions, 150), *random.Random(0).sample(long, 50)]
    asked = [(each.text.strip(), each.passage) for each in sample]
    source = "distilbert/distilbert-base-cased-distilled-squad"
    with_windows = assert_answers_as_transformers(source, asked, tmp_path)
    print(f"{with_windows} of {len(asked)} passages have several windows")
    assert with_windows >= 40


@needs_shared
def test_the_published_predictions_get_their_published_scores():
    files = "dev-v1.1.json.xz pred-v1.1-bert-ensemble.json.xz"
    printed = run(f"wlm score {files}", SHARED / "reading/squad").stdout.split()
    assert printed[:5] == ["exact", "match", "86.206", "F1", "92.196"]
