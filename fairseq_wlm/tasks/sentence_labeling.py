"""Fine-tuning: an intent, class or score for each utterance, and a tag for each word.

A plugin adds other kinds of label through `text.label_kinds`.
"""

import random
import sys
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from fairseq.tasks import register_task
from torch import Tensor

from fairseq_wlm.data.background import BackgroundSentence, intent_names, read_background
from fairseq_wlm.data.batch_dataset import Batch, BatchDataset
from fairseq_wlm.data.labelled_dataset import LabelledDataset
from fairseq_wlm.data.listed_values_dataset import ListedValuesDataset
from fairseq_wlm.data.noisy_labelled_dataset import NoisyLabelledDataset
from fairseq_wlm.data.token_lines import BinarizedLines
from fairseq_wlm.data.varied_dataset import Shares, VariedDataset
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.stored.prepared import PreparedFolder
from fairseq_wlm.models.backend import to_numpy
from fairseq_wlm.models.wlm import wlm_class
from fairseq_wlm.recogniser.simulated import SimulatedRecogniser
from fairseq_wlm.runtime.decoding.scope import Scope
from fairseq_wlm.runtime.heads import heads_for
from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.tasks.base import WlmTask
from fairseq_wlm.tasks.labeling_options import SentenceLabelingConfig as SentenceLabelingConfig
from fairseq_wlm.tasks.labeling_options import check_options
from fairseq_wlm.tasks.noise_options import build_recogniser
from fairseq_wlm.tasks.starting_point import StartingPoint
from fairseq_wlm.text.label_kinds import label_kind
from fairseq_wlm.text.request import means_out_of_scope
from fairseq_wlm.text.stances import STANCE_NAMES
from fairseq_wlm.text.utterance import LabelSet, Utterance
from fairseq_wlm.training import scoping
from fairseq_wlm.training.anchoring import anchors_for
from fairseq_wlm.training.calibrating import calibrate_on, sharpening_for
from fairseq_wlm.training.starting_heads import embed, start_heads, start_stances
from fairseq_wlm.warping.speaker.speaker import SimulatedSpeaker
from fairseq_wlm.warping.variations import shortened

_MOST_EMBEDDED = 2000  # Training examples from which the heads start.
_SPOKEN_EMBEDDED = 500


@register_task("sentence_labeling", dataclass=SentenceLabelingConfig)
class SentenceLabelingTask(WlmTask):
    criterion_name = "sentence_labeling"
    _has_begun = False
    _anchors: Tensor | None = None  # A row for each background sentence.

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
        if self._run:
            check_options(self.cfg, self._run.model, labels)
            if labels.tags and self.shards[0].splitter.as_written and not self._run.model.crf:
                raise WlmError(
                    f"{self.cfg.data} was prepared with --as-written, so only a CRF can tag the "
                    "characters of one piece apart. Set model.crf=true."
                )
        return replace(labels, stances=STANCE_NAMES) if self.cfg.speaker_share else labels

    # Data.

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
        dataset: BatchDataset = clean
        is_trained_on = bool(self._run) and split == self._train_split
        if is_trained_on:
            dataset = self._for_training(clean, positions)
        if self.recogniser is None or (is_trained_on and self.cfg.noisy_share is not None):
            return dataset
        return NoisyLabelledDataset(
            dataset, self.recogniser, self.vocabulary, self.task_state.normalization, positions
        )

    def _for_training(self, clean: LabelledDataset, positions: int) -> BatchDataset:
        """The training split, with all the additions and variations that the options ask for."""
        cfg, state = self.cfg, self.task_state
        more = self._utterances(self._valid_split) * cfg.valid_repeats if cfg.valid_repeats else []
        if more := more + self._names:
            clean = clean.with_more(more, self.vocabulary)
        catalogues = state.domain.catalogues
        lists = {n: [*each.listed] for n, each in catalogues.items() if each.listed and each.seen}
        if lists:
            clean = ListedValuesDataset(
                clean, lists, self.vocabulary, state.normalization, positions, state.splitter
            )
        shares = Shares(
            swapped=cfg.swapped_share,
            short=cfg.short_share,
            noisy=cfg.noisy_share or 0,
            spoken=cfg.speaker_share,
            background=cfg.background_share,
            unlabelled=cfg.unlabelled_share,
        )
        if shares == Shares():
            return clean
        return VariedDataset(
            clean,
            shares=shares,
            state=state,
            recogniser=self.recogniser,
            background=[each for each in self._background if not each.is_held_out],
            max_positions=positions,
            speaker=self.speaker,
        )

    @property
    def _train_split(self) -> str:
        return self._run.dataset.train_subset if self._run else "train"

    @property
    def _valid_split(self) -> str:
        return self._run.dataset.valid_subset.split(",")[0] if self._run else "valid"

    def _utterances(self, split: str) -> list[Utterance]:
        return [row.utterance for row in self.shards[0].labelled_rows(split)]

    @cached_property
    def _examples(self) -> list[Utterance]:
        """All of the user's utterances that this run trains on."""
        valid = self._utterances(self._valid_split) if self.cfg.valid_repeats else []
        return self._utterances(self._train_split) + valid

    @cached_property
    def _names(self) -> list[Utterance]:
        return intent_names(self.task_state) if self.cfg.intent_names else []

    @cached_property
    def _background(self) -> list[BackgroundSentence]:
        return read_background(self.task_state) if self.cfg.background_share else []

    @cached_property
    def recogniser(self) -> SimulatedRecogniser | None:
        """Validation hears it too, so that the best checkpoint is the best at both."""
        examples = self._examples if self.cfg.noise else []
        words = (word for each in examples for word in each.words)
        return build_recogniser(
            self.cfg, self.vocabulary, words, language=self.task_state.domain.language
        )

    @cached_property
    def speaker(self) -> SimulatedSpeaker | None:
        if not self.cfg.speaker_share:
            return None
        return SimulatedSpeaker(
            self._examples,
            language=self.task_state.domain.language,
            as_read=self.task_state.as_read,
            warps=self.cfg.speaker_warps.split("-"),
        )

    # Training.

    def begin_epoch(self, epoch: int, model: Any) -> None:
        """Before the first update, set the heads and the anchors from the starting weights."""
        needs_heads = self.cfg.start_heads and not self._has_begun
        needs_anchors = bool(self._background) and self._anchors is None
        self._has_begun = True
        if not (needs_heads or needs_anchors):
            return
        was_training = model.training
        model.eval()
        sample = scoping.balanced_sample(self._examples, _MOST_EMBEDDED, random.Random(0))
        sample += self._names
        embedded = embed(model, self.vocabulary, sample)
        if needs_heads:
            start_heads(model, sample, embedded)
        if needs_heads and self.speaker:
            rng, requests = random.Random(0), self.speaker.requests
            spoken = [self.speaker.say(rng.choice(requests), rng) for _ in range(_SPOKEN_EMBEDDED)]
            start_stances(model, spoken, embed(model, self.vocabulary, spoken))
        if needs_anchors:
            background = embed(model, self.vocabulary, self._background).sentences
            is_within = [not means_out_of_scope(each.intent) for each in sample]
            within = embedded.sentences[is_within] if any(is_within) else embedded.sentences
            self._anchors = anchors_for(background, within)
        model.train(was_training)

    def train_step(self, sample: Batch, model: Any, *args: Any, **kwargs: Any) -> Any:
        if self._anchors is not None:
            numbers = sample["background_numbers"]
            self._anchors = self._anchors.to(numbers.device)
            sample = sample | {"anchors": self._anchors[numbers]}
        return super().train_step(sample, model, *args, **kwargs)

    def state_dict(self) -> dict[str, Any]:
        anchors = {} if self._anchors is None else {"anchors": self._anchors.cpu()}
        return super().state_dict() | anchors

    def resume(self, state_dict: Mapping[str, Any]) -> None:
        self._has_begun = True
        self._take_anchors(state_dict)

    def _adopt(self, start: StartingPoint) -> None:
        """A run that trains on the validation split has none left to calibrate on."""
        super()._adopt(start)
        if not self.cfg.valid_repeats:
            return
        saved = start.checkpoint.task_state
        if saved.labels == self.labels:
            own, fitted = self.task_state.domain, saved.domain
            domain = replace(own, weights=fitted.weights, scope=fitted.scope)
            self.task_state = replace(self.task_state, domain=domain)
            self._take_anchors(start.checkpoint.contents["task_state"])

    def _take_anchors(self, state_dict: Mapping[str, Any]) -> None:
        anchors = state_dict.get("anchors")
        # Another release may have other sentences, and then they are anchored anew.
        if anchors is not None and len(anchors) == len(self._background):
            self._anchors = anchors

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> Any:
        model = super().build_model(cfg, from_checkpoint)
        if self._run and self.cfg.speaker_share and not model.gives_outputs:
            raise WlmError(
                f"architecture {self._run.model._name} has a forward pass of its own, which gives "
                "no stances for the simulated speaker to train. Set speaker_share to 0."
            )
        domain = self.task_state.domain
        is_calibrated = domain.weights.is_adapted and (domain.scope or not self.cfg.out_of_scope)
        if self._run and self.cfg.valid_repeats and not is_calibrated:
            raise WlmError(
                "valid_repeats leaves no data to set the thresholds on. Train without it first, "
                "and give that checkpoint as finetune_from_model."
            )
        return model

    # Validation.

    def begin_valid_epoch(self, epoch: int, model: Any) -> None:
        """Set the confidence and the thresholds of the checkpoint that follows this validation."""
        if not self._run or not self.labels:
            return
        read_valid = partial(self._utterances, self._valid_split)
        was_training = model.training
        model.eval()
        if kind := label_kind(self.labels):
            model.labels = kind.tune(model, self.vocabulary, read_valid)
            self.task_state = replace(self.task_state, labels=model.labels)
        elif not self.labels.is_sentence_task:
            self._calibrate(model, read_valid())
        model.train(was_training)

    def _calibrate(self, model: Any, valid: Sequence[Utterance]) -> None:
        labeler, domain = self._labeler(model), self.task_state.domain
        if not self.cfg.valid_repeats:
            if model.intent_scale and model.intent_head is not None:
                model.intent_sharpness.fill_(1)
                model.intent_sharpness.fill_(sharpening_for(labeler, valid))
            domain = replace(domain, weights=calibrate_on(labeler, valid, self.recogniser))
        if self.cfg.out_of_scope:
            domain = replace(domain, scope=self._scope(model, labeler, valid))
        self.task_state = replace(self.task_state, domain=domain)

    def _scope(self, model: Any, labeler: Labeler, valid: Sequence[Utterance]) -> Scope:
        if model.intent_scale:
            weights = model.intent_head and to_numpy(model.intent_head.output.weight)
            scope = scoping.scope_of_head(labeler, weights, self._examples)
        else:
            scope = scoping.scope_of_examples(labeler, self._examples, self.recogniser)
        if self.cfg.valid_repeats and (earlier := self.task_state.domain.scope):
            return replace(scope, threshold=earlier.threshold)
        rng = random.Random(0)
        terse = [shortened(each, rng) for each in valid if rng.random() < self.cfg.short_share]
        background = [
            each
            for each in self._background
            if each.is_held_out and self._anchors is not None and self._anchors[each.number].any()
        ]
        threshold = scoping.choose_threshold(
            labeler, scope, [*valid, *terse], self.recogniser, background
        )
        return replace(scope, threshold=threshold)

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
