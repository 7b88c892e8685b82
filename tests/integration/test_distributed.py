from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from support import FINETUNE, PRETRAIN, assert_same_weights, refusal, run

# Neither split divides evenly between two workers, so one of them also runs a dummy batch.
JOBS = {
    "pretrain": f"text {PRETRAIN} --batch-size 216 --batch-size-valid 7",
    "finetune": f"labels {FINETUNE} --batch-size 104 --batch-size-valid 20",
}
SPEEDS = ("wps", "wpb", "bsz")


def on_two_workers(command, here, name):
    options = (
        "--cpu --distributed-world-size 2 --distributed-no-spawn "
        f"--distributed-init-method file://{here}/{name}.rendezvous"
    )
    with ThreadPoolExecutor(2) as pool:
        commands = [f"{command} {options} --distributed-rank {rank}" for rank in (0, 1)]
        first, second = pool.map(lambda each: run(each, here, check=False), commands)
    assert first.code == second.code == 0, first.stderr + second.stderr
    return first


@pytest.mark.parametrize("job", JOBS)
def test_two_workers_train_and_score_as_one_does(here, job):
    command = (
        f"fairseq-train {JOBS[job]} --arch wlm --finetune-from-model lm.pt --dropout 0 --lr 1e-3 "
        "--adam-eps 1e-4 --log-format json --num-workers 2"
    )
    run(f"{command} --max-update 6 --save-dir one --update-freq 2", here)
    on_two_workers(f"{command} --max-update 3 --save-dir two", here, "first")
    resumed = on_two_workers(f"{command} --max-update 6 --save-dir two", here, "second")
    assert_same_weights(*(here / name / "checkpoint_last.pt" for name in ("one", "two")), 1e-5)

    data, _, _, _, task, *_ = JOBS[job].split()
    validate = (
        f"fairseq-validate {data} --user-dir fairseq_wlm --task {task} --batch-size 64 "
        "--path two/checkpoint_last.pt --log-format json"
    )
    (alone,) = run(validate, here).logged("valid")
    (together,) = on_two_workers(validate, here, "third").logged("valid")
    scores = {name: value for name, value in alone.items() if name not in (*SPEEDS, "epoch")}
    assert len(scores) >= 4
    for other in (together, resumed.logged("valid")[-1]):
        assert {name: other[name] for name in scores} == pytest.approx(scores, rel=1e-4, abs=1e-3)


@pytest.mark.skipif(torch.cuda.is_available(), reason="fairseq would spawn a worker on each GPU")
def test_cpu_workers_that_nobody_would_start_are_refused(here):
    workers = f"--distributed-world-size 2 --distributed-init-method file://{here}/rendezvous"
    command = f"fairseq-train {JOBS['pretrain']} --arch wlm {workers}"
    assert "--distributed-no-spawn" in refusal(command, here)
