import json
import shutil

import torch

import fairseq_wlm
from support import PRETRAIN, ROOT, refusal, run

BRIEFLY = "model=tiny optimization.max_update=1 dataset.max_tokens=512"
# Logs each model that is loaded while another is alive, and each opening of the data.
WATCH = """
import sys, weakref
import fairseq_wlm.inference.checkpoints as checkpoints
restore, alive = checkpoints.restore_model, weakref.WeakSet()
def watched(*arguments):
    print("two models" if alive else "one model", file=sys.stderr)
    model, task = restore(*arguments)
    alive.add(model)
    return model, task
checkpoints.restore_model = watched
def audit(event, arguments):
    if event == "open" and str(arguments[0]).endswith("seq.in"):
        print("data opened", file=sys.stderr)
sys.addaudithook(audit)
"""


def copy_run(checkpoint, folder, **options):
    """A run with the weights of `checkpoint`, and other options for its task."""
    contents = torch.load(checkpoint, weights_only=False)
    for name, value in options.items():
        contents["cfg"]["task"][name] = value
    folder.mkdir(parents=True)
    torch.save(contents, folder / "checkpoint_best.pt")


def test_a_sweep_of_one_key_gives_one_table(here):
    sweep = f"-m task.data=text {BRIEFLY} task.drop_share=0.2,0.1 checkpoint.save_dir=sweep"
    run(f"wlm train pretrain {sweep}", here)
    (here / "sweep/task.drop_share-0.2/checkpoint_best.pt").unlink()
    (here / "sweep/failed").mkdir()
    scores = run("wlm evaluate sweep text --json", here).json()
    paper, other = scores["runs"]
    assert [(each["name"], each["options"], each["checkpoint"]) for each in (paper, other)] == [
        ("task.drop_share=0.1", {"task.drop_share": 0.1}, "checkpoint_best.pt"),
        ("task.drop_share=0.2", {"task.drop_share": 0.2}, "checkpoint_last.pt"),
    ]
    assert scores["without_checkpoint"] == ["failed"]
    # This run's own warps are the common ones.
    alone = fairseq_wlm.load(here / "sweep" / paper["folder"] / paper["checkpoint"])
    assert paper["scores"] == alone.evaluate(here / "text")

    table = run("wlm evaluate sweep text", here).stdout.splitlines()
    objective = other["scores"]["objective"]
    figures = [each["accuracy"] for each in objective["operations"].values()]
    figures = [other["scores"]["perplexity"], *figures, objective["answers"]["untouched"]["insert"]]
    assert table[0].split()[:7] == ["run", "perplexity", "MASK", "KEEP", "RAND", "INSERT", "DROP"]
    assert table[2].split() == [other["name"], *(f"{each:,.2f}" for each in figures), "last"]
    assert table[-1] == "Not scored, with neither: failed"
    assert "is a folder. Name a checkpoint" in refusal(
        f"wlm evaluate sweep/{paper['folder']} text", here
    )


def test_the_same_weights_score_the_same_whatever_their_runs_warps(here):
    copy_run(here / "lm.pt", here / "runs/paper")
    copy_run(here / "lm.pt", here / "runs/again")
    copy_run(here / "lm.pt", here / "runs/packed", pack_lines=True, tokens_per_sample=12)
    copy_run(here / "lm.pt", here / "runs/words", whole_words=True, warp_rate=0.3)
    result = run("wlm evaluate runs corpus/labelled/test/seq.in --json", here, setup=WATCH)
    alone = run("wlm evaluate lm.pt corpus/labelled/test/seq.in", here, setup=WATCH)
    assert result.stderr.count("data opened") == alone.stderr.count("data opened") > 0
    assert "one model" in result.stderr
    assert "two models" not in result.stderr
    first, *others = result.json()["runs"]
    assert [each["scores"] for each in others] == [first["scores"]] * 3
    assert first["name"].endswith("task.pack_lines=false (again)")
    shares = {"MASK": 0.6, "KEEP": 0.1, "RAND": 0.1, "INSERT": 0.1, "DROP": 0.1}
    assert result.json()["warps"] == {"warp_rate": 0.15, "shares": shares, "block_length": 12}


def test_a_stock_sweep_with_a_plugins_operation_is_scored_with_it(here):
    plugin = ROOT / "examples" / "swap"
    run(
        f"fairseq-hydra-train -m --config-dir {ROOT / 'hydra_configs'} --config-name pretrain "
        f"common.user_dir={plugin} task.data=text {BRIEFLY} task.extra_shares=swap:0.3,null "
        "checkpoint.save_dir=sweep",
        here,
    )
    evaluate = f"wlm --user-dir {plugin} evaluate sweep text"
    scores = run(f"{evaluate} --json", here).json()
    assert scores["warps"]["shares"].items() >= {"MASK": 0.5, "SWAP": 0.1}.items()
    without, swapping = (each["scores"]["objective"]["answers"] for each in scores["runs"])
    assert without["SWAP"]["tokens"] == swapping["SWAP"]["tokens"] > 0
    assert "--user-dir" in refusal("wlm evaluate sweep text", here)


def test_runs_that_do_not_compare_are_refused_by_name(here):
    copy_run(here / "lm.pt", here / "runs/ours")
    assert "Leave out --strict" in refusal("wlm evaluate runs text --strict", here)
    assert "Leave out --report" in refusal("wlm evaluate runs text --report page.html", here)
    (here / "runs/other").mkdir()
    shutil.copy(ROOT / "tests/fixtures/format-1/lm.pt", here / "runs/other/checkpoint_last.pt")
    message = refusal("wlm evaluate runs text", here)
    assert all(each in message for each in ("vocabularies", "runs/other (", "runs/ours (300"))
    copy_run(here / "nlu.pt", here / "runs/tuned")
    assert "runs/tuned (sentence_labeling)" in refusal("wlm evaluate runs text", here)


def test_fine_tuned_runs_get_their_usual_scores_with_the_usual_flags(here):
    copy_run(here / "nlu.pt", here / "runs/a")
    copy_run(here / "nlu.pt", here / "runs/b", noise=0.5)
    data = "corpus/labelled/test --strict"
    alone = run(f"wlm evaluate nlu.pt {data} --json", here, setup=WATCH)
    result = run(f"wlm evaluate runs {data} --json", here, setup=WATCH)
    assert [each["scores"] for each in result.json()["runs"]] == [alone.json()] * 2
    assert result.stderr.count("data opened") == alone.stderr.count("data opened") > 0
    assert "two models" not in result.stderr
    heading, _, second, *_ = run(f"wlm evaluate runs {data}", here).stdout.splitlines()
    assert "slot F1" in heading
    assert second.startswith("task.noise=0.5")
    assert f"{alone.json()['slot_f1']:.2f}" in second


def test_correctors_get_their_usual_scores(here):
    pairs = [{"input": ["lay some jazz"], "output": "play some jazz"}] * 4
    (here / "pairs.json").write_text(json.dumps(pairs))
    run(
        "wlm prepare-pairs --train pairs.json --valid pairs.json --tokenizer text --out pairs", here
    )
    sweep = "task.data=pairs task.noise=0 optimization.max_update=1 common.seed=1,2"
    run(f"wlm train correct -m {sweep} checkpoint.save_dir=sweep", here)
    table = run("wlm evaluate sweep - --threshold 1", here, json.dumps(pairs)).stdout.splitlines()
    assert table[0].split()[:3] == ["run", "WER", "CER"]
    assert [row.split()[:2] for row in table[1:3]] == [
        [f"common.seed={n}", "33.33"] for n in (1, 2)
    ]


def test_a_roberta_has_a_table_of_answers_and_compares_with_our_model(here):
    shape = "--encoder-layers 1 --encoder-embed-dim 24 --encoder-ffn-embed-dim 48"
    options = "--lr 1e-3 --max-tokens 512 --max-update 1 --save-dir runs/roberta"
    run(f"fairseq-train text {PRETRAIN} --arch roberta {shape} {options}", here)
    copy_run(here / "lm.pt", here / "runs/wlm")
    roberta, _ = run("wlm evaluate runs text --json", here).json()["runs"]
    of_model = {key: each for key, each in roberta["options"].items() if key.startswith("model.")}
    assert of_model == {"model._name": "roberta"}
    objective = roberta["scores"]["objective"]
    table = run("wlm evaluate runs/roberta/checkpoint_best.pt text", here).stdout
    rows = [line.split() for line in table.splitlines()]
    untouched = objective["answers"]["untouched"]
    shown = [f"{untouched[key]:.2f}" for key in ("target", "insert", "other")]
    assert ["untouched", shown[0], "-", *shown[1:], f"{untouched['tokens']:,}"] in rows
    assert ["INSERT", "recall", f"{objective['insert_recall']:.2f}"] in rows
    assert rows[-2][:2] == ["INSERT", "precision"]
