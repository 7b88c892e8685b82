import pytest
import torch
from fairseq.data import Dictionary

from fairseq_wlm import WarpDataset, WlmError


def test_an_item_that_was_edited_in_place_is_not_collated_as_it_was():
    dictionary = Dictionary()
    lines = [dictionary.encode_line("play some jazz now")] * 2
    for symbol in ("<mask>", "<insert>"):
        dictionary.add_symbol(symbol)
    warped = WarpDataset(lines, dictionary)
    item = warped[0]
    assert torch.equal(item["source"], warped.collater([item])["net_input"]["src_tokens"][0])
    item["source"][:] = dictionary.unk()
    with pytest.raises(WlmError, match="source was edited"):
        warped.collater([item])
