import torch

from fairseq_wlm.training.kernels.linear import in_buckets


def test_under_autocast_layers_meet_few_shapes_and_little_padding():
    met = {}
    for rows in range(512, 4097, 7):
        states = torch.arange(rows)[:, None] % 100.0

        def doubled(padded, rows=rows):
            met[rows] = len(padded)
            return 2 * padded

        with torch.autocast("cpu", torch.bfloat16):
            assert torch.equal(in_buckets(doubled, states).float(), 2 * states)
    assert len({*met.values()}) <= 25
    assert max(padded / rows for rows, padded in met.items()) <= 1.125
