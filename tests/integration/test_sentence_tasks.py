import json
import random

import pytest
import torch
from transformers import AutoTokenizer, BertModel

import fairseq_wlm
from fairseq_wlm.formats.labelled.dataset import read_dataset
from hugging_face import TINY_BERT
from support import SHARED, needs_shared, read_checkpoint, refusal, run

pytestmark = pytest.mark.slow

TRAIN = "wlm train finetune_sentences task.data=data checkpoint.save_dir=out"
# A header, a row, and the metric. Only the last sentence tells the label.
TASKS = {
    "mrpc": (
        "\ufeffQuality\t#1 ID\t#2 ID\t#1 String\t#2 String\n",
        '{label}\t1\t2\t"play\t{text}',
        "f1",
    ),
    "sts-b": ("index\tsentence1\tsentence2\tscore\n", "0\tplay\t{text}\t{label}.5", "pearson"),
    "cola": ("", "gj04\t{label}\t*\t{text}", "matthews"),
    "tnews": ("", '{{"label": 10{label}, "label_desc": "", "sentence": "{text}"}}', "accuracy"),
}


def write_task(path, task, rows=240):
    header, row, _ = TASKS[task]
    rng = random.Random(0)
    labels = [rng.randrange(2) for _ in range(rows)]
    texts = (f"{('stop', 'jazz')[label]} {number}" for number, label in enumerate(labels))
    lines = (row.format(label=label, text=text) for label, text in zip(labels, texts, strict=True))
    path.write_text(header + "\n".join(lines))


@pytest.mark.parametrize("task", TASKS)
def test_a_tasks_own_files_train_and_score_by_its_own_metric(here, task):
    write_task(here / "rows", task)
    run("wlm prepare-labels rows --tokenizer text --out data", here)
    run(f"{TRAIN} dataset.batch_size=8 dataset.validate_interval=3", here)
    metric, saved = TASKS[task][2], read_checkpoint(here / "out/checkpoint_best.pt")
    assert saved["cfg"].checkpoint.best_checkpoint_metric == metric
    model = fairseq_wlm.load(here / "out/checkpoint_best.pt")
    valid = model.evaluate(here / "data", split="valid")[metric]
    assert 90 < valid == pytest.approx(saved["extra_state"]["best"], abs=0.01)

    predicted = run("wlm predict out/checkpoint_best.pt rows", here).stdout
    scores = run("wlm score rows - --json", here, predicted).json()
    assert scores == pytest.approx(model.evaluate(here / "rows"), abs=1e-3)
    assert ("spearman" in scores) == (task == "sts-b")


def test_a_pair_is_read_as_transformers_reads_it(here, tiny_bert):
    write_task(here / "rows", "sts-b", 20)
    run(f"wlm prepare-labels rows --tokenizer {tiny_bert} --out data", here)
    untuned = (
        f"checkpoint.finetune_from_model={tiny_bert} optimization.lr=0 optimization.max_update=1"
    )
    run(f"{TRAIN} {untuned}", here)
    model, pair = fairseq_wlm.load(here / "out/checkpoint_last.pt"), ("A plane, off.", "It flies")
    inputs = AutoTokenizer.from_pretrained(TINY_BERT)(*pair, return_tensors="pt")
    with torch.no_grad():
        expected = model.model.intent_head(BertModel.from_pretrained(TINY_BERT)(**inputs)[1])
    assert model.predict("\t".join(pair))["score"] == pytest.approx(expected.item(), abs=1e-5)
    long = "a plane " * 300, "off it flies " * 10
    inputs = AutoTokenizer.from_pretrained(TINY_BERT)(*long, truncation=True, max_length=512)
    shorter = "a plane " * 239 + "a\t" + long[1]
    assert inputs["token_type_ids"].count(0) == len(shorter.partition("\t")[0].split()) + 2
    assert model.predict("\t".join(long))["score"] == model.predict(shorter)["score"]
    with pytest.raises(fairseq_wlm.WlmError, match="not a pair"):
        model.predict("one sentence")
    assert "pairs or scores" in refusal("wlm export-hf out/checkpoint_last.pt --out hf", here)
    assert "pairs or scores" in refusal("wlm convert rows --out folder", here)


@needs_shared
@pytest.mark.parametrize(
    ("name", "rows", "metric"),
    [
        ("glue/CoLA/dev.tsv", 1043, "matthews"),
        ("glue/SST-2/dev.tsv", 872, "accuracy"),
        ("glue/MRPC/dev.tsv", 408, "f1"),
        ("glue/STS-B/dev.tsv", 1500, "pearson"),
        ("glue/RTE/dev.tsv", 277, "accuracy"),
        ("clue/tnews/test_public.json", 2010, "accuracy"),
        ("clue/iflytek/test_public.json.xz", 1749, "accuracy"),
        ("clue/cluewsc/test_public.json.xz", 976, "accuracy"),
        ("clue/csl/test_public.json.xz", 2838, "accuracy"),
        ("clue/afqmc/dev.json.xz", 4316, "accuracy"),
        ("clue/cmnli/dev.json.xz", 12426 - 185, "accuracy"),
    ],
)
def test_real_files_are_read_whole(name, rows, metric):
    (part,) = read_dataset(SHARED / name)
    assert (len(part.utterances), part.metric) == (rows, metric)


def test_a_text_past_the_models_length_trains_with_a_warning(here):
    rows = [{"label": n % 2, "label_des": "", "sentence": "jazz " * n} for n in range(1, 41)]
    (here / "rows").write_text("\n".join(map(json.dumps, rows)))
    run("wlm prepare-labels rows --tokenizer text --out data", here)
    trained = run(f"{TRAIN} model.max_positions=16 optimization.max_update=1", here)
    assert "only the first 16 positions" in trained.stdout + trained.stderr
    predicted = run("wlm predict out/checkpoint_last.pt rows", here).json_lines()
    assert [each["label"] for each in predicted] == [each["intent"] for each in predicted]
