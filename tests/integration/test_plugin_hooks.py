"""A plugin from outside the package can do what the extensions do."""

import pytest

from support import read_checkpoint, refusal, run

PLUGIN = """
from fairseq.models import register_model

from fairseq_wlm import WlmError
from fairseq_wlm.models.config import WlmConfig, register_architecture
from fairseq_wlm.models.heads import TokenHead
from fairseq_wlm.models.wlm import WarpedModel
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
SUPPORTED = f"{PLUGIN}\nfrom fairseq_wlm.tasks.components import support\nsupport('model', 'twin')"
TRAIN = "wlm train pretrain task.data=text optimization.max_update=2 common.log_format=json"
TWIN = "twin/checkpoint_last.pt"


def test_a_plugins_model_trains_with_its_own_warper_loss_and_checks(here):
    command = f"{TRAIN} model=auto model._name=twin_thin checkpoint.save_dir=twin"
    (logged,) = run(command, here, setup=PLUGIN).logged("valid")
    assert logged["second_ppl"] > 1
    assert read_checkpoint(here / TWIN)["cfg"].model.encoder_layers == 1

    fill = f"wlm fill {TWIN} <mask>"
    assert "does not support" in refusal(fill, here, setup=PLUGIN)
    run(fill, here, setup=SUPPORTED)
    go_on = f"{TRAIN} model=auto checkpoint.finetune_from_model={TWIN}"
    assert "stays a twin" in refusal(go_on, here, setup=SUPPORTED)
    assert "not exported" in refusal(f"wlm export-hf {TWIN} --out hf", here, setup=SUPPORTED)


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
