"""`pretrain_paper` starts from ordinary weights, and never changes the `<insert>` embedding."""

import pytest
import torch
from fairseq.dataclass.configs import FairseqConfig
from fairseq.optim import FP16Optimizer, build_optimizer
from fairseq.optim.adam import FairseqAdamConfig
from omegaconf import OmegaConf

from fairseq_wlm.criterions.label_shift import LabelShiftCriterion
from fairseq_wlm.models.config import WlmConfig
from fairseq_wlm.models.initialization import embedding_std, linear_std
from fairseq_wlm.tasks.warped_lm import WarpedLMConfig, WarpedLMTask
from fairseq_wlm.training.optim.fused_adam import FusedAdamConfig
from support import read_checkpoint, refusal, run

PAPER = (
    "wlm train pretrain_paper task.data=text model=tiny common.fp16=false dataset.num_workers=0 "
    "distributed_training.distributed_world_size=1 dataset.max_tokens=256 "
    "lr_scheduler.warmup_updates=1 dataset.disable_validation=true"
)
EMBEDDINGS = "encoder.tokens.weight"


def train(here, options, updates, save_dir):
    run(f"{PAPER} {options} optimization.max_update={updates} checkpoint.save_dir={save_dir}", here)
    return read_checkpoint(here / save_dir / "checkpoint_last.pt")["model"]


def test_the_recipe_keeps_insert_as_it_started_from_normal_weights(here):
    # A step this small is lost in rounding, which leaves the seed's own weights.
    start = train(here, "optimization.lr=1e-30", 1, "start")
    assert start["encoder.positions.weight"].std(dim=0).min() > 0.8 * embedding_std(128)
    assert start["encoder.layers.0.query_key_value.weight"].abs().max() < 6 * linear_std(128)
    for updates in (2, 4):  # The second run resumes.
        trained = train(here, "optimization.lr=0.01", updates, "out")
        unchanged = trained[EMBEDDINGS].eq(start[EMBEDDINGS]).all(dim=1)
        assert unchanged.nonzero().tolist() == [[len(unchanged) - 1]]


def test_a_run_from_before_these_options_is_told_how_to_resume(here):
    as_before = "model.freeze_insert_embedding=false model.weight_init=neighbours"
    train(here, as_before, 1, "out")
    path = here / "out/checkpoint_last.pt"
    contents = torch.load(path, weights_only=False)
    del contents["cfg"]["model"]["freeze_insert_embedding"], contents["cfg"]["model"]["weight_init"]
    torch.save(contents, path)
    message = refusal(f"{PAPER} checkpoint.save_dir=out", here)
    assert "model.freeze_insert_embedding False, not True" in message
    assert "model.weight_init neighbours, not normal" in message
    train(here, as_before, 2, "out")


@pytest.mark.parametrize("untied", [False, True])
@pytest.mark.parametrize("half", [False, True])
@pytest.mark.parametrize("name", ["adam", "fused_adam"])
def test_no_optimizer_changes_a_frozen_insert_embedding(project, name, half, untied, monkeypatch):
    monkeypatch.setattr(torch.cuda, "current_device", lambda: None)  # fp16 asks for it.
    task = WarpedLMTask(WarpedLMConfig(data=str(project / "text"), seed=1))
    options = {"encoder_embed_dim": 16, "untie_output": untied, "freeze_insert_embedding": True}
    model = task.build_model(OmegaConf.structured(WlmConfig(_name="wlm", **options)))
    cfg = OmegaConf.structured(FairseqConfig)
    cfg.common.fp16_init_scale, cfg.optimization.lr = 1, [0.05]
    config_class = FairseqAdamConfig if name == "adam" else FusedAdamConfig
    cfg.optimizer = OmegaConf.structured(config_class(_name=name, weight_decay=0.5))
    if half:
        optimizer = FP16Optimizer.build_optimizer(cfg, list(model.half().parameters()))
    else:
        optimizer = build_optimizer(cfg.optimizer, list(model.parameters()))
    embeddings, insert = model.encoder.tokens.weight, task.vocabulary.insert
    start = embeddings.detach().clone()
    task.load_dataset("valid")
    dataset = task.dataset("valid")
    batch = dataset.collater([dataset[index] for index in range(8)])
    for update in range(3):
        optimizer.zero_grad()
        task.train_step(batch, model, LabelShiftCriterion(task), optimizer, update)
        assert not embeddings.grad[insert].any()
        optimizer.clip_grad_norm(1)
        task.optimizer_step(optimizer, model, update)
    assert embeddings.eq(start).all(dim=1).nonzero().tolist() == [[insert]]
