"""`python -m benchmarks.listening`: from recordings to requests, with Whisper in the export.

The baseline is the same Whisper with no language model, whose five best go to the same labeler.
Run it with one thread, on an idle machine. With `--dev`, it reads only the development sets, on
which the fields of `Guidance` were chosen; `--guidance` tries others.
"""

import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks import listening_sets
from benchmarks.decision_sets import NOW, model_of
from benchmarks.listening_sets import Clip
from benchmarks.typed_values import load_labeler
from fairseq_wlm.cli.printing import print_table
from fairseq_wlm.conversion.export_onnx import export_onnx
from fairseq_wlm.conversion.precision import Precision
from fairseq_wlm.metrics.requests import is_right, request_of
from fairseq_wlm.runtime.labeler import Labeler
from fairseq_wlm.runtime.listening.audio import read_audio
from fairseq_wlm.runtime.listening.listener import BEAM, Guidance, transcribe
from fairseq_wlm.runtime.schema.answer import Answer
from fairseq_wlm.text.request import Request

TIMED = 40  # Recordings.


def exported(domain: str, size: str, data: Path, models: Path) -> Labeler:
    if not (folder := models / f"{domain}-whisper-{size}").exists():
        model_of(domain, data, models)
        recogniser = f"openai/whisper-{size}"
        export_onnx(models / domain, folder, precision=Precision.INT8, recogniser=recogniser)
    return load_labeler(folder)


def answers(labeler: Labeler, clips: Sequence[Clip], is_guided: bool) -> list[Answer]:
    if is_guided:
        return labeler.predict([each.path for each in clips], now=NOW)
    assert labeler.listener is not None
    heard = [transcribe(labeler.listener.whisper, read_audio(each.path)) for each in clips]
    return labeler.predict(heard, now=NOW)


def is_accepted(meant: Request, answer: Answer) -> bool:
    """Picovoice's rule: the intent and the labelled slots are right, whatever others there are."""
    found = {(each["name"], str(each["resolved"])) for each in answer["slots"]}
    is_understood = answer["intent"] == meant.intent and not answer["out_of_scope"]
    return is_understood and {(each.name, each.value) for each in meant.slots or ()} <= found


def figures(clips: Sequence[Clip], found: Sequence[Answer]) -> dict[str, float]:
    acted = [each["decision"] == "act" for each in found]
    pairs = [(clip.meant, own) for clip, own in zip(clips, found, strict=True) if clip.meant]
    if not pairs:
        return {f"acted on, of {len(clips)}": sum(acted)}
    right = [is_right(meant, request_of(own)) for meant, own in pairs]
    shares = {
        "accepted": [is_accepted(*each) for each in pairs],
        "right": right,
        "acted on": acted,
        "acted on wrongly": [one and not other for one, other in zip(acted, right, strict=True)],
    }
    return {name: 100 * sum(each) / len(each) for name, each in shares.items()}


def seconds_for(recognise: Callable[[Path], object], clips: Sequence[Clip]) -> float:
    recognise(clips[0].path)
    started = time.process_time()
    for each in clips:
        recognise(each.path)
    return (time.process_time() - started) / len(clips)


def faster_whisper(size: str) -> Callable[[Path], object]:
    """The peer, with none of the options that would slow it: timestamps, or a second attempt."""
    from ctranslate2.converters import TransformersConverter
    from faster_whisper import WhisperModel

    with tempfile.TemporaryDirectory() as scratch:
        converter = TransformersConverter(f"openai/whisper-{size}", copy_files=["tokenizer.json"])
        converter.convert(scratch, quantization="int8", force=True)
        model = WhisperModel(scratch, device="cpu", compute_type="int8", cpu_threads=1)
    options = {"language": "en", "beam_size": BEAM, "without_timestamps": True, "temperature": 0}
    return lambda path: list(model.transcribe(read_audio(path), **options)[0])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder with the corpora")
    parser.add_argument("--models", type=Path, required=True, help="where the models are, or go")
    parser.add_argument("--sizes", nargs="+", default=["tiny", "base"])
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--guidance", nargs="+", type=float, default=(), metavar="VALUE")
    options = parser.parse_args()
    data, models, split = options.data, options.models, "dev" if options.dev else "test"
    sets = {
        "even rows": ("barista", listening_sets.real_orders(data, "dev")),
        "odd rows": ("barista", [] if options.dev else listening_sets.real_orders(data, "test")),
        "foreign": ("barista", listening_sets.foreign_sounds(data, split, models)),
        "refused": ("barista", listening_sets.refused_orders(data, split, models)),
        "SLURP": ("slurp", listening_sets.open_requests(data, split, models)),
    }
    for size in options.sizes:
        table: list[Sequence[object]] = [[f"Whisper {size}", "unguided", "guided"]]
        for name, (domain, clips) in (each for each in sets.items() if each[1][1]):
            labeler = exported(domain, size, data, models)
            assert labeler.listener is not None
            labeler.listener.guidance = Guidance(*options.guidance)
            plain, guided = (figures(clips, answers(labeler, clips, e)) for e in (False, True))
            table += [[f"{name}: {figure}", plain[figure], guided[figure]] for figure in plain]
        recognisers = faster_whisper(size), exported("barista", size, data, models).predict
        timed = sets["even rows"][1][:TIMED]
        times = [1000 * seconds_for(each, timed) for each in recognisers]
        print_table([*table, ["processor ms: faster-whisper; audio to request", *times]])


if __name__ == "__main__":
    main()
