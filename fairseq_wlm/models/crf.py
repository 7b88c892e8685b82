"""A linear-chain conditional random field over the words of a padded batch."""

import torch
from torch import Tensor, nn

from fairseq_wlm.models.backend import to_numpy
from fairseq_wlm.runtime.crf import Chain


class Crf(nn.Module):
    """Takes `emissions` [batch, words, tags] and `is_word` [batch, words]; padding comes last."""

    def __init__(self, tags: int) -> None:
        super().__init__()
        self.start = nn.Parameter(torch.zeros(tags))
        self.transitions = nn.Parameter(torch.zeros(tags, tags))  # [from, to]
        self.end = nn.Parameter(torch.zeros(tags))

    def loss(self, emissions: Tensor, tags: Tensor, is_word: Tensor) -> Tensor:
        """Summed negative log-likelihood. Where a tag is negative, any tag counts as right."""
        emissions = emissions.float()
        if emissions.shape[1] == 0:
            return emissions.sum()
        candidates = torch.arange(emissions.shape[2], device=tags.device)
        is_wrong = (tags[..., None] >= 0) & (tags[..., None] != candidates)
        both = torch.cat([emissions, emissions.masked_fill(is_wrong, -1e4)])
        every_path, right_paths = self._log_partition(both, is_word.repeat(2, 1)).chunk(2)
        return ((every_path - right_paths) * is_word[:, 0]).sum()

    @property
    def chain(self) -> Chain:
        return Chain(*map(to_numpy, (self.start, self.transitions, self.end)))

    def decode(self, emissions: Tensor, is_word: Tensor) -> Tensor:
        """The likeliest tags, [batch, words]."""
        tags = self.chain.viterbi(to_numpy(emissions), to_numpy(is_word.sum(dim=1)))
        return torch.from_numpy(tags).to(emissions.device)

    def _log_partition(self, emissions: Tensor, is_word: Tensor) -> Tensor:
        # A matrix product in place of logsumexp over [batch, tags, tags], shifted to stay in range.
        highest = self.transitions.detach().max().float()
        transitions = (self.transitions.float() - highest).exp()
        scores = self.start + emissions[:, 0]
        with torch.autocast("cuda" if emissions.is_cuda else "cpu", enabled=False):
            for word in range(1, emissions.shape[1]):
                shift = scores.detach().amax(dim=1, keepdim=True)
                reached = ((scores - shift).exp() @ transitions).log() + shift + highest
                scores = torch.where(is_word[:, word, None], reached + emissions[:, word], scores)
        return (scores + self.end).logsumexp(dim=1)
