"""Align a recogniser's output with its references, and write what can be learned from that."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.labelled import seq_folder
from fairseq_wlm.formats.output import staged_file, staged_folder
from fairseq_wlm.formats.stored.noise_profile import write_profile
from fairseq_wlm.recogniser.noise_profile import NoiseProfile
from fairseq_wlm.text.alignment import Alignment, align_words
from fairseq_wlm.text.normalization import Normalization
from fairseq_wlm.text.transcript import Transcript
from fairseq_wlm.text.utterance import Utterance
from fairseq_wlm.text.words import DEFAULT_LANGUAGE, split_words


@dataclass(frozen=True)
class AlignedPair:
    name: str
    alignment: Alignment[str]
    heard: Utterance  # With the reference's labels.


def align_pairs(
    pairs: Sequence[Transcript],
    normalization: Normalization = Normalization.NONE,
    language: str = DEFAULT_LANGUAGE,
) -> list[AlignedPair]:
    """Align each hypothesis with its reference, folding case as in `language`."""
    aligned = []
    for pair in pairs:
        said = normalization.for_scoring(pair.reference_utterance)
        heard = normalization.for_scoring(Utterance(split_words(pair.best_hypothesis))).words
        alignment = align_words(said.words, heard, language)
        aligned.append(AlignedPair(pair.name, alignment, said.reworded(heard, alignment.origins)))
    return aligned


def write_aligned(
    aligned: Sequence[AlignedPair],
    out: Path | None,
    profile: Path | None,
    overwrite: bool = False,
    inputs: Sequence[Path] = (),
) -> None:
    """Write the hypotheses as a labelled split in `out`, and a noise `profile`: both or neither."""
    if profile and not any(pair.alignment.original for pair in aligned):
        raise WlmError("the references have no words to learn a profile from. Check the path.")
    with ExitStack() as outputs:
        is_inside = out and profile and profile.resolve().parent == out.resolve()
        if out and profile and not is_inside and profile.resolve().is_relative_to(out.resolve()):
            raise WlmError(f"{profile} would be lost as {out} is written. Name another file.")
        if out:
            own = [*seq_folder.FILES, *([profile.name] if profile and is_inside else [])]
            folder = outputs.enter_context(staged_folder(out, overwrite, own, inputs))
            seq_folder.write_split(folder, [pair.heard for pair in aligned])
        if profile:
            file = (
                folder / profile.name
                if is_inside
                else outputs.enter_context(staged_file(profile, overwrite, inputs))
            )
            write_profile(file, NoiseProfile.learn([pair.alignment for pair in aligned]))
