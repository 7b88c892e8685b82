"""Fine-tuning: an intent, class or score for each utterance, and a tag for each word.

A plugin adds other kinds of label through `text.label_kinds`.
"""

import sys
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from fairseq.tasks import register_task

from fairseq_wlm.data.batch_dataset import BatchDataset
from fairseq_wlm.data.labelled_dataset import LabelledDataset
from fairseq_wlm.data.listed_values_dataset import ListedValuesDataset
from fairseq_wlm.data.noisy_labelled_dataset import NoisyLabelledDataset
from fairseq_wlm.data.token_lines import BinarizedLines
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from fairseq_wlm.models.wlm import wlm_class
from fairseq_wlm.recogniser.simulated import SimulatedRecogniser
from fairseq_wlm.runtime.heads import heads_for
from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.tasks.base import WlmTask
from fairseq_wlm.tasks.noise_options import NoisyTaskConfig, build_recogniser
from fairseq_wlm.text.label_kinds import label_kind
from fairseq_wlm.text.utterance import LabelSet, Utterance
from fairseq_wlm.training.calibrating import calibrate_on
from fairseq_wlm.training.options import option
from fairseq_wlm.training.scoping import learn_scope


@dataclass
class SentenceLabelingConfig(NoisyTaskConfig):
    out_of_scope: bool = option(False, "reject what is far from every intent's examples")


@register_task("sentence_labeling", dataclass=SentenceLabelingConfig)
class SentenceLabelingTask(WlmTask):
    criterion_name = "sentence_labeling"

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        super().add_args(parser)
        parser.set_defaults(best_checkpoint_metric="joint_accuracy")

    def read_labels(self) -> LabelSet:
        if self._run and wlm_class(self._run.model) is None:
            raise WlmError(
                f"architecture {self._run.model._name} has no intent and slot heads. "
                "Use `--arch wlm`."
            )
        if len(self.shards) > 1 and "labels" in self.shards[0].manifest:
            raise WlmError(f"{self.cfg.data} names several folders. Prepare the labels as one.")
        labels = self.shards[0].labels
        if self._run and self.cfg.out_of_scope and labels.is_sentence_task:
            raise WlmError("out_of_scope is not for sentence tasks. Leave it off.")
        return labels

    def read_split(self, folder: PreparedFolder, split: str) -> BatchDataset:
        assert self.labels is not None
        lines = BinarizedLines(folder.index_file(split))
        rows = folder.labelled_rows(split)
        if lines.lengths.tolist() != [sum(row.piece_counts) for row in rows]:
            raise WlmError(
                f"{folder.path}: the labels of {split} do not match its text. "
                "Prepare the data again."
            )
        positions = int(min(self._model_positions, sys.maxsize))
        if self.labels.reads_pairs and self.cfg.noise:
            raise WlmError("noise is for single utterances, and these are pairs. Set it to 0.")
        if kind := label_kind(self.labels):
            return kind.dataset(
                rows, self.labels, self.vocabulary, max_positions=positions, seed=self.cfg.seed
            )
        clean = LabelledDataset(lines, rows, self.labels, self.cfg.seed, positions)
        normalization, catalogues = self.task_state.normalization, self.task_state.domain.catalogues
        lists = {n: [*each.listed] for n, each in catalogues.items() if each.listed and each.seen}
        if lists and self._run and split == self._run.dataset.train_subset:
            clean = ListedValuesDataset(
                clean, lists, self.vocabulary, normalization, positions, self.task_state.splitter
            )
        if self.recogniser is None:
            return clean
        return NoisyLabelledDataset(
            clean, self.recogniser, self.vocabulary, normalization, positions
        )

    @cached_property
    def recogniser(self) -> SimulatedRecogniser | None:
        """Validation hears it too, so that the best checkpoint is the best at both."""
        split = self._run.dataset.train_subset if self._run else "train"
        examples = self._utterances(split) if self.cfg.noise else []
        words = (word for each in examples for word in each.words)
        return build_recogniser(
            self.cfg, self.vocabulary, words, language=self.task_state.domain.language
        )

    def begin_valid_epoch(self, epoch: int, model: Any) -> None:
        """Set the confidence and the thresholds of the checkpoint that follows this validation."""
        if not self._run or not self.labels:
            return
        read_valid = partial(self._utterances, self._run.dataset.valid_subset.split(",")[0])
        was_training = model.training
        model.eval()
        if kind := label_kind(self.labels):
            model.labels = kind.tune(model, self.vocabulary, read_valid)
            self.task_state = replace(self.task_state, labels=model.labels)
        elif not self.labels.is_sentence_task:
            self._calibrate(model, read_valid())
        model.train(was_training)

    def _calibrate(self, model: Any, valid: Sequence[Utterance]) -> None:
        assert self._run is not None
        state, labeler = self.task_state, self._labeler(model)
        domain = replace(state.domain, calibration=calibrate_on(labeler, valid, self.recogniser))
        if self.cfg.out_of_scope:
            train = self._utterances(self._run.dataset.train_subset)
            domain = replace(domain, scope=learn_scope(labeler, train, valid, self.recogniser))
        self.task_state = replace(state, domain=domain)

    def _utterances(self, split: str) -> list[Utterance]:
        return [row.utterance for row in self.shards[0].labelled_rows(split)]

    def _labeler(self, model: Any) -> Labeler:
        """Kept from one validation to the next, since a long catalogue is slow to index."""
        if "_kept_labeler" not in vars(self):
            self._kept_labeler = Labeler(model.backend, model.heads, self.task_state)
        return self._kept_labeler

    def tiny_learning_rate(self, from_pretrained: bool) -> float:
        if self.labels and self.labels.is_sentence_task and from_pretrained:
            return 3e-4
        return 2e-3 if self.cfg.noise else 1e-3

    def validation_metrics(self) -> Mapping[str, bool]:
        assert self.labels is not None
        names = (name for head in heads_for(self.labels) for name in head.metric_names)
        return dict.fromkeys(names, True) | {"loss": False}

    def best_metric(self, asked: str) -> str:
        """Joint accuracy is the default, and a sentence task has a metric of its own."""
        own = self.labels and self.labels.metric
        return own if own and asked == "joint_accuracy" else asked
