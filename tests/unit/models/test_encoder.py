import pytest
import torch
from torch import nn

from fairseq_wlm.models.config import WlmConfig
from fairseq_wlm.models.labeling import LabelingModel
from fairseq_wlm.models.warped import WarpedModel
from fairseq_wlm.text.utterance import LabelSet
from fairseq_wlm.text.vocabulary import PAD

TOKENS = torch.tensor([[0, 7, 8, 9, 5, 2], [0, 6, 2, PAD, PAD, PAD]])
TORCH_NAMES = {
    "query_key_value.": "self_attn.in_proj_",
    "attention_output.": "self_attn.out_proj.",
    "attention_norm.": "norm1.",
    "expand.": "linear1.",
    "contract.": "linear2.",
    "output_norm.": "norm2.",
}


def plain_states(encoder, tokens):
    """The same weights in torch's own layers, with padding computed like any other position."""
    states = encoder.embedding_norm(encoder.tokens(tokens) + encoder.positions.weight[:6])
    for layer in encoder.layers:
        plain = nn.TransformerEncoderLayer(128, 2, 512, 0.0, "gelu", batch_first=True).double()
        weights = {
            name.replace(ours, theirs): weight
            for name, weight in layer.named_parameters()
            for ours, theirs in TORCH_NAMES.items()
            if name.startswith(ours)
        }
        padding = {"src_key_padding_mask": tokens == PAD}
        states = torch.func.functional_call(plain, weights, states, padding, strict=True)
    return states


# A rate too small to drop anything still takes the path that attention dropout has on a CPU.
@pytest.mark.parametrize("attention_dropout", [0, 1e-9])
def test_states_and_gradients_match_torchs_own_layers(attention_dropout):
    torch.manual_seed(1)
    encoder = WarpedModel(WlmConfig(dropout=0, attention_dropout=attention_dropout), 12).encoder
    encoder.double()
    for weight in encoder.parameters():
        nn.init.normal_(weight, std=0.2)
    wanted = torch.tensor([7, 0, 3])
    ours, plain = encoder(TOKENS, wanted), plain_states(encoder, TOKENS).flatten(0, 1)[wanted]
    torch.testing.assert_close(ours, plain)
    direction = torch.randn_like(ours)
    gradients = [
        torch.autograd.grad(each, encoder.parameters(), direction) for each in (ours, plain)
    ]
    torch.testing.assert_close(*gradients)


def test_the_papers_model_has_56m_parameters_and_trains_every_one():
    model = WarpedModel(WlmConfig(_name="wlm_paper"), 35_000)
    assert sum(weight.numel() for weight in model.parameters()) == 38_091_776 + 513 * 35_000
    model(TOKENS, TOKENS > 5)[0].logsumexp(dim=1).sum().backward()
    assert [name for name, weight in model.named_parameters() if not weight.grad.any()] == []


@pytest.mark.parametrize("untied", [False, True])
def test_the_insert_embedding_stays_intact_only_if_the_output_is_untied(untied):
    model = WarpedModel(WlmConfig(untie_output=untied), 12)
    model(TOKENS, TOKENS > 5)[0].logsumexp(dim=1).sum().backward()
    assert model.encoder.tokens.weight.grad[11].any() != untied


def test_both_heads_train_the_whole_encoder():
    model = LabelingModel(WlmConfig(), 12, LabelSet(("a", "b"), ("O", "B-x")))
    for logits in model(TOKENS, torch.tensor([[1, 3], [1, 0]])):
        loss = logits.square().sum()
        gradients = torch.autograd.grad(loss, model.encoder.parameters(), retain_graph=True)
        assert all(gradient.any() for gradient in gradients)


@pytest.mark.parametrize("name", ["wlm_tiny", "wlm_small"])
def test_two_heads_start_out_looking_left_and_right(name):
    torch.manual_seed(1)
    encoder = WarpedModel(WlmConfig(_name=name), 500).encoder
    states = encoder.embedding_norm(encoder.tokens.weight[:100] + encoder.positions.weight[:100])
    layer = encoder.layers[0]
    query, key, _ = layer.query_key_value(states).view(100, 3, layer.heads, -1).permute(1, 2, 0, 3)
    offsets = (query @ key.transpose(1, 2)).argmax(dim=2) - torch.arange(100)
    assert offsets[:2].mode().values.tolist() == [-1, 1]
