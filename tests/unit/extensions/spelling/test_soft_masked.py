import pytest
import torch

from fairseq_wlm.extensions.spelling.soft_masked import Detector, SoftMaskedBert, SoftMaskedConfig
from fairseq_wlm.models.warped import WarpedModel
from fairseq_wlm.text.vocabulary import BOS, EOS, PAD
from fairseq_wlm.text.warp import Operation

SYMBOLS = 30
TOKENS = torch.tensor([[BOS, 7, 8, 9, EOS]])
TEXT = torch.tensor([1, 2, 3])


def build(**options):
    torch.manual_seed(0)
    cfg = SoftMaskedConfig(family="bert", token_types=2, dropout=0, **options)
    return SoftMaskedBert(cfg, SYMBOLS), cfg


def logits_at(errors, **options):
    """With the detector's probabilities fixed; and plain BERT with the same weights."""
    model, cfg = build(**options)
    model.detector.forward = lambda *_: torch.tensor(errors, dtype=torch.float).logit()
    bert = WarpedModel(cfg, SYMBOLS)
    assert all("pooler" in key for key in bert.load_state_dict(model.state_dict(), False)[0])
    return model.score_tokens(model.read(TOKENS, TEXT)[0]), bert


def test_with_no_errors_and_no_residual_it_is_bert_whatever_is_said_of_the_symbols():
    logits, bert = logits_at([1, 0, 0, 0, 1], no_residual=True)
    torch.testing.assert_close(logits, bert(TOKENS, TOKENS > EOS)[0])
    assert not torch.allclose(logits_at([0] * 5)[0], logits)


@pytest.mark.parametrize(("masking", "low", "high"), [("soft", 0, 1), ("hard", 0.9, 0.96)])
def test_a_sure_error_is_a_mask_in_its_own_place(masking, low, high):
    logits, bert = logits_at([low, low, high, low, low], no_residual=True, masking=masking)
    masked = TOKENS.where(TOKENS != 8, SYMBOLS - 2)
    torch.testing.assert_close(logits, bert(masked, TOKENS > EOS)[0])


def test_padding_and_batch_mates_change_nothing():
    model, _ = build()
    batch = torch.tensor([[BOS, 7, 8, 9, EOS, PAD, PAD], [BOS, 4, 5, 6, 7, 8, EOS]])
    torch.testing.assert_close(model.read(batch, TEXT), model.read(TOKENS, TEXT))


@pytest.mark.parametrize("masking", ["soft", "hard"])
def test_the_correction_loss_reaches_the_gru_in_soft_mode_only(masking):
    model, _ = build(masking=masking)
    operations = torch.tensor([[0, 0, Operation.RAND, 0, 0]])
    (loss, _, _), detection = model(TOKENS, operations, torch.tensor([7, 4, 9]), None, TEXT)
    loss.backward(retain_graph=True)
    assert (model.detector.gru.weight_ih_l0.grad is not None) == (masking == "soft")
    p = model.read(TOKENS, TEXT)[1].sigmoid()
    torch.testing.assert_close(detection, -((1 - p[0]) * p[1] * (1 - p[2])).log())


def test_the_detector_has_its_stated_size_and_the_baseline_has_none():
    assert sum(weight.numel() for weight in Detector(768, 256).parameters()) == 1_576_449
    assert build(masking="none")[0].detector is None
