"""What can be checked of the GPU path without one."""

import json
import math
import os
import re
import shutil
import subprocess
import venv
from functools import partial
from importlib.metadata import distribution

import numpy as np
import pytest
import torch
from fairseq.dataclass.configs import FairseqConfig
from fairseq.distributed import ModuleProxyWrapper
from fairseq.optim import AMPOptimizer, FP16Optimizer, build_optimizer
from fairseq.optim.adam import FairseqAdamConfig
from fairseq.utils import apply_to_sample
from omegaconf import OmegaConf
from packaging.markers import Marker
from torch import distributed
from torch._dynamo.testing import CompileCounter
from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import allreduce_hook
from torch.nn.parallel import DistributedDataParallel

from fairseq_wlm.criterions.correction import CorrectionCriterion
from fairseq_wlm.criterions.label_shift import LabelShiftCriterion
from fairseq_wlm.criterions.sentence_labeling import SentenceLabelingCriterion
from fairseq_wlm.extensions.ambert.model import VARIANTS, AmbertConfig
from fairseq_wlm.extensions.spelling.soft_masked import SoftMaskedConfig
from fairseq_wlm.models.config import WlmConfig
from fairseq_wlm.runtime.windows import windows
from fairseq_wlm.tasks.correction import CorrectionTask
from fairseq_wlm.tasks.correction_options import CorrectionConfig
from fairseq_wlm.tasks.labeling_options import SentenceLabelingConfig
from fairseq_wlm.tasks.sentence_labeling import SentenceLabelingTask
from fairseq_wlm.tasks.warped_lm import WarpedLMConfig, WarpedLMTask
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.training.optim.fused_adam import FusedAdamConfig
from support import ROOT, refusal, run


def pretraining(project, data="text", **options):
    task = WarpedLMTask(WarpedLMConfig(data=str(project / data), seed=1, **options))
    return task, LabelShiftCriterion(task), WlmConfig(_name="wlm", encoder_layers=3, dropout=0)


def finetuning(project, data="labels", **options):
    task = SentenceLabelingTask(SentenceLabelingConfig(data=str(project / data), seed=1, **options))
    return task, SentenceLabelingCriterion(task, 1), WlmConfig(_name="wlm", crf=True, dropout=0)


def correcting(project, warp_rate=0.2, **options):
    cfg = CorrectionConfig(data=str(project / "text"), seed=1, warp_rate=warp_rate, **options)
    task = CorrectionTask(cfg)
    return task, CorrectionCriterion(task, 0.5), WlmConfig(_name="wlm", dropout=0)


def soft_masking(project):
    task, criterion, _ = correcting(project, warp_rate=0, noise=1)
    return task, criterion, SoftMaskedConfig(_name="soft_masked", dropout=0, detector_dim=8)


def ambert(job, data, variant):
    def with_phrases(project):
        task, criterion, _ = job(project, data=data)
        crf = job is finetuning
        return task, criterion, AmbertConfig(_name="ambert_tiny", variant=variant, crf=crf)

    return pytest.param(with_phrases, id=f"ambert-{job.__name__}-{variant}")


EVERY_JOB = [
    *(pretraining, finetuning, correcting, soft_masking),
    *(ambert(pretraining, "phrases", variant) for variant in VARIANTS),
    *(ambert(finetuning, "phrase-labels", variant) for variant in VARIANTS),
]


def set_up(job, project, **options):
    task, criterion, cfg = job(project, **options)
    torch.manual_seed(1)
    model = task.build_model(OmegaConf.structured(cfg))
    task.load_dataset("train")
    return task, criterion, model, task.dataset("train").collater


@pytest.mark.parametrize("job", EVERY_JOB)
def test_a_step_never_waits_for_the_device(phrases, job):
    """A meta tensor has no values, so any step that the host would wait for raises."""
    _, criterion, model, collate = set_up(job, phrases)
    batch = apply_to_sample(lambda tensor: tensor.to("meta"), collate(range(9)))
    criterion(model.to("meta"), batch)[0].backward()
    assert all(weight.grad.is_meta for weight in model.parameters() if weight.requires_grad)


@pytest.fixture
def one_worker():
    distributed.init_process_group("gloo", store=distributed.HashStore(), rank=0, world_size=1)
    yield
    distributed.destroy_process_group()


def as_on_gpus(model, **options):
    """In torch's DDP, as fairseq wraps it; with a list of the gradients that it has averaged."""
    wrapped, averaged = DistributedDataParallel(model, **options), []

    def count(_, bucket):
        averaged.extend(bucket.parameters())
        return allreduce_hook(None, bucket)

    wrapped.register_comm_hook(None, count)
    return ModuleProxyWrapper(wrapped), averaged


@pytest.mark.parametrize("job", EVERY_JOB)
def test_torchs_ddp_averages_every_gradient(phrases, one_worker, job):
    _, criterion, model, collate = set_up(job, phrases)
    wrapped, averaged = as_on_gpus(model)
    for start in (0, 5):
        criterion(wrapped, collate(range(start, start + 5)))[0].backward()
    assert len(averaged) == 2 * sum(weight.requires_grad for weight in model.parameters())


@pytest.mark.parametrize("finds_unused", [False, True])
def test_torchs_ddp_takes_a_crf_through_a_batch_of_single_words(project, one_worker, finds_unused):
    task, criterion, model, collate = set_up(finetuning, project)
    word = Utterance(("jazz",), ("B-genre",), "play_music")
    window = next(windows(task.vocabulary.encode_words(word.words), 100))
    short = task.dataset("train").collate(np.arange(2), [(word, window)] * 2)
    wrapped, averaged = as_on_gpus(model, find_unused_parameters=finds_unused)
    for batch in (collate(range(5)), short, collate(range(5))):
        criterion(wrapped, batch)[0].backward()
    assert sum(weight is model.crf.transitions for weight in averaged) == 3


def test_training_keeps_off_cudnns_attention_which_plans_each_shape(here):
    setup = """
import torch, fairseq.trainer
step = fairseq.trainer.Trainer.train_step
def shown(*arguments):
    print("cuDNN", torch.backends.cuda.cudnn_sdp_enabled())
    return step(*arguments)
fairseq.trainer.Trainer.train_step = shown
"""
    command = "wlm train pretrain task.data=text model=tiny optimization.max_update=1"
    assert "cuDNN False" in run(command, here, setup=setup).stdout


@pytest.mark.parametrize("job", [pretraining, finetuning, correcting])
def test_bf16_autocast_is_close_to_fp32_and_is_not_it(project, job):
    losses = []
    for autocast in (False, True):
        task, criterion, model, collate = set_up(job, project, bf16_autocast=autocast)
        losses.append(task.valid_step(collate(range(30)), model, criterion)[0].item())
    assert losses[0] != losses[1] == pytest.approx(losses[0], rel=0.01)


def test_compiled_layers_serve_every_batch_shape(project):
    _, criterion, model, collate = set_up(pretraining, project)
    batches = [collate(range(start, start + size)) for start, size in ((0, 9), (50, 31), (99, 5))]
    assert len({batch["net_input"]["src_tokens"].shape[1] for batch in batches}) > 1
    expected = [criterion(model, batch)[0] for batch in batches]
    model.encoder.compile_layers(backend := CompileCounter())
    torch.testing.assert_close([criterion(model, batch)[0] for batch in batches], expected)
    assert backend.frame_count == 2


def test_fp16_takes_the_same_steps_with_either_adam(project, monkeypatch):
    """fairseq's loss scaling wraps the optimizer, and asks for the GPU's number to do so."""
    monkeypatch.setattr(torch.cuda, "current_device", lambda: None)
    weights = []
    for options in (FusedAdamConfig(_name="fused_adam"), FairseqAdamConfig(_name="adam")):
        task, criterion, model, collate = set_up(pretraining, project)
        cfg = OmegaConf.structured(FairseqConfig)
        cfg.common.fp16_init_scale, cfg.optimization.lr = 4, [1e-3]
        options.adam_eps = 1e-12
        cfg.optimizer = OmegaConf.structured(options)
        optimizer = FP16Optimizer.build_optimizer(cfg, list(model.half().parameters()))
        for update in range(3):
            _, size, _ = task.train_step(collate(range(9)), model, criterion, optimizer, update)
            optimizer.multiply_grads(1 / size)
            optimizer.clip_grad_norm(0.1)
            optimizer.step()
            optimizer.zero_grad()
        weights.append(model.encoder.layers[0].expand.weight.float())
    start = set_up(pretraining, project)[2].encoder.layers[0].expand.weight
    assert (weights[0] - weights[1]).norm() < 0.05 * (weights[1] - start).norm()


def test_amp_recovers_from_an_overflow_and_steps_as_fp32_does(project, monkeypatch):
    """The epsilon is large, so that Adam would show gradients that were unscaled twice."""
    monkeypatch.setattr(torch.cuda.amp, "GradScaler", partial(torch.amp.GradScaler, "cpu"))
    cfg = OmegaConf.structured(FairseqConfig)
    cfg.optimization.lr = [1e-3]
    cfg.optimizer = OmegaConf.structured(FusedAdamConfig(_name="fused_adam", adam_eps=1e-3))

    def trained(build, factors):
        _, criterion, model, collate = set_up(pretraining, project)
        optimizer = build(list(model.parameters()))
        for factor in factors:
            optimizer.zero_grad()
            loss, size, _ = criterion(model, collate(range(9)))
            optimizer.backward(loss * factor)
            optimizer.multiply_grads(1 / size)
            optimizer.clip_grad_norm(0.1)
            optimizer.step()
        return model.state_dict()

    expected = trained(partial(build_optimizer, cfg.optimizer), [1, 1])
    found = trained(partial(AMPOptimizer.build_optimizer, cfg), [1, math.inf, 1])
    torch.testing.assert_close(found, expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("task.bf16_autocast=true common.amp=true", "a precision of its own"),
        pytest.param(
            "common.fp16=true",
            "needs a GPU",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU"),
        ),
    ],
)
def test_a_precision_that_cannot_work_is_refused(here, options, message):
    assert message in refusal(f"wlm train pretrain task.data=text {options}", here)


def with_requirements(names):
    """These installed distributions, and all that they require."""
    found, waiting = {}, list(names)
    while waiting:
        each = distribution(waiting.pop())
        if each.name not in found:
            found[each.name] = each
            # Only names and markers are parsed, since omegaconf's versions are malformed.
            for name, _, marker in (need.partition(";") for need in each.requires or []):
                if not marker or Marker(marker).evaluate({"extra": ""}):
                    waiting.append(re.match(r"[\w.-]+", name)[0])
    return found.values()


def unpack_for_a_gpu_machine(site):
    """Lay out this package as its wheel does, with only the few others that training may need."""
    site.mkdir()
    wheels = ["fairseq", "transformers", "rapidfuzz", "jellyfish", "mwparserfromhell"]
    absent = ("flit_core", "pydantic", "rich", "typer")  # Even if one of those requires them.
    for each in with_requirements(wheels):
        for name in {file.parts[0] for file in each.files} - {"..", "__pycache__"}:
            is_left_out = name.endswith(".pth") or name.startswith(absent)
            if not is_left_out and not (site / name).exists():
                (site / name).symlink_to(each.locate_file(name))
    shutil.copytree(ROOT / "fairseq_wlm", site / "fairseq_wlm")
    for name in ("preprocess", "hydra_configs"):
        shutil.copytree(ROOT / name, site / "fairseq_wlm" / name)


def test_the_gpu_check_passes_its_rehearsal_from_unpacked_wheels(tmp_path):
    """No .pth file runs, and dependencies such as pydantic and flit_core are absent."""
    venv.create(tmp_path / "bare", symlinks=True)
    unpack_for_a_gpu_machine(tmp_path / "site")
    command = [tmp_path / "bare/bin/python", ROOT / "benchmarks" / "gpu_check", "--rehearsal"]
    environment = os.environ | {"PYTHONPATH": "site"}
    report = json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))
    assert list(report["training"]) == ["fp32", "bf16"]
    assert [len(times) for times in report["attention"].values()] == [2] * 3
    races = report["speed"].values()
    assert [len(each["rates"]) for race in races for each in race.values()] == [5] * 4
