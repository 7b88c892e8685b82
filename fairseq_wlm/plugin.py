"""Importing this module registers every task, model, criterion and scheduler with fairseq."""

from fairseq_wlm.compat import startup

# A checkout that was never installed has no .pth file to do this.
startup.install()

import fairseq_wlm.criterions.label_shift  # noqa: E402
import fairseq_wlm.criterions.sentence_labeling  # noqa: E402
import fairseq_wlm.models.wlm  # noqa: E402
import fairseq_wlm.optim.linear_decay  # noqa: E402
import fairseq_wlm.tasks.sentence_labeling  # noqa: E402
import fairseq_wlm.tasks.warped_lm  # noqa: E402, F401
