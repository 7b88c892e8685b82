import pytest
import torch
from fairseq.models import FairseqEncoder, FairseqEncoderModel

from fairseq_wlm import WlmError
from fairseq_wlm.criterions.model_calls import logits_at

TOKENS = torch.tensor([[0, 5, 6, 2], [0, 7, 2, 1]])
INPUTS = {
    "src_tokens": TOKENS,
    "src_lengths": torch.tensor([4, 3]),
    "masked_tokens": TOKENS > 5,
    "real_indices": None,
}


def plain_model(wrap):
    class Encoder(FairseqEncoder):
        def forward(self, src_tokens, src_lengths):
            return wrap(torch.eye(8)[src_tokens] * src_lengths[:, None, None])

    return FairseqEncoderModel(Encoder(None))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda logits: logits,
        lambda logits: (logits, None),
        lambda logits: {"encoder_out": logits},
        lambda logits: {"encoder_out": [logits]},
    ],
)
def test_a_plain_encoder_gets_only_its_own_inputs_and_may_score_every_position(wrap):
    assert logits_at(plain_model(wrap), INPUTS).equal(
        torch.eye(8)[[6, 7]] * torch.tensor([[4], [3]])
    )


def test_logits_with_the_length_first_are_refused():
    with pytest.raises(WlmError, match=r"\[batch, length, symbols\]"):
        logits_at(plain_model(lambda logits: logits.transpose(0, 1)), INPUTS)
