"""Fine-tuning: an intent for each utterance, and a slot tag for each word."""

from argparse import ArgumentParser
from collections.abc import Mapping

from fairseq.tasks import register_task

from fairseq_wlm.data.labelled_dataset import LabelledDataset
from fairseq_wlm.data.token_lines import BinarizedLines
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.prepared import PreparedFolder
from fairseq_wlm.models.config import is_wlm
from fairseq_wlm.tasks.base import WlmTask, WlmTaskConfig
from fairseq_wlm.text.utterance import LabelSet


@register_task("sentence_labeling", dataclass=WlmTaskConfig)
class SentenceLabelingTask(WlmTask):
    criterion_name = "sentence_labeling"

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        super().add_args(parser)
        parser.set_defaults(best_checkpoint_metric="joint_accuracy")

    def read_labels(self) -> LabelSet:
        if self._run and not is_wlm(self._run.model):
            raise WlmError(
                f"architecture {self._run.model._name} has no intent and slot heads. "
                "Use `--arch wlm`."
            )
        if len(self.shards) > 1 and "labels" in self.shards[0].manifest:
            raise WlmError(f"{self.cfg.data} names several folders. Prepare the labels as one.")
        return self.shards[0].labels

    def read_split(self, folder: PreparedFolder, split: str) -> LabelledDataset:
        assert self.labels is not None
        lines = BinarizedLines(folder.index_file(split))
        rows = folder.labelled_rows(split)
        if lines.lengths.tolist() != [sum(row.piece_counts) for row in rows]:
            raise WlmError(
                f"{folder.path}: the labels of {split} do not match its text. "
                "Prepare the data again."
            )
        return LabelledDataset(lines, rows, self.labels, self.cfg.seed)

    def tiny_learning_rate(self, from_pretrained: bool) -> float:
        return 1e-3

    def validation_metrics(self) -> Mapping[str, bool]:
        assert self.labels is not None
        measured = {"intent_accuracy": self.labels.intents, "slot_f1": self.labels.tags}
        scores = ["joint_accuracy", *(name for name, labels in measured.items() if labels)]
        return dict.fromkeys(scores, True) | {"loss": False}
