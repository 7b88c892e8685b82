"""`wlm train`, `experiment`, `demo`, `warp` and `path`."""

import random
import signal
import sys
from enum import Enum
from importlib import import_module
from pathlib import Path
from typing import Annotated

from rich.console import Console
from typer import Argument, Context, Option

from fairseq_wlm.cli.options import AsJson, Columns, InputFile, OutFolder, Overwrite, Plain
from fairseq_wlm.cli.printing import print_json, show_columns
from fairseq_wlm.errors import WlmError
from fairseq_wlm.formats.columns import ReadAs
from fairseq_wlm.formats.lines import STANDARD_INPUT
from fairseq_wlm.formats.transcripts import stream_transcripts
from fairseq_wlm.terminal import printable
from fairseq_wlm.text.words import scored_words
from fairseq_wlm.warping.rates import WarpRates, parse_extra_shares
from fairseq_wlm.warping.words import warp_words


def train(
    context: Context,
    recipe: Annotated[
        str,
        Argument(metavar="RECIPE [KEY=VALUE]...", help="pretrain, finetune, finetune_robust, ..."),
    ],
) -> None:
    """Run a recipe on fairseq's trainer.

    The rest of the line goes to fairseq-hydra-train. Add -m to sweep over comma-separated values,
    or --cfg job to see every option.

    \b
    wlm train pretrain task.data=DIR model=tiny warp=wlm checkpoint.save_dir=OUT
    wlm train finetune task.data=DIR checkpoint.finetune_from_model=CKPT checkpoint.save_dir=OUT
    """
    recipes: Path = locate(Folder.CONFIG)
    names = sorted(file.stem for file in recipes.glob("*.yaml"))
    if recipe not in names:
        raise WlmError(f"there is no recipe {recipe!r}. Start with one of: {', '.join(names)}.")
    from fairseq_wlm.training.launch.hydra_train import hydra_train

    hydra_train(recipes, recipe, context.args)


def experiment(
    config: Annotated[str, Argument(help="smoke, cpu, gpu, paper, robust, ablation, or a file.")],
    out: OutFolder,
    overrides: Annotated[
        list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Settings to change.")
    ] = None,
) -> None:
    """Compare systems on a recogniser's output, and write the paper's tables.

    The same command resumes a stopped experiment.

    \b
    wlm experiment cpu --out DIR data.text=TEXT data.labelled=ATIS data.asr.harsh=ATIS_ASR
    """
    from fairseq_wlm.workflows.experiments.report import MARKDOWN, PAGE
    from fairseq_wlm.workflows.experiments.run import run_experiment
    from fairseq_wlm.workflows.experiments.settings import read_settings

    # As an exception, so that the running cells are stopped too.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    run_experiment(read_settings(config, overrides or ()), out)
    print(*map(printable, (out / MARKDOWN).read_text(encoding="utf-8").split("\n")), sep="\n")
    print(f"Charts and errors are in {out / PAGE}.")


def demo(out: OutFolder, overwrite: Overwrite = False) -> None:
    """Prepare, pre-train, fine-tune, score and predict, offline, in a few minutes."""
    from fairseq_wlm.workflows.demo.run import run_demo

    run_demo(out, overwrite)


def warp(
    file: InputFile = STANDARD_INPUT,
    seed: Annotated[int, Option(help="The same seed gives the same warps.")] = 1,
    warp_rate: Annotated[float, Option(help="Fraction of words selected.")] = 0.15,
    mask_share: Annotated[
        float | None, Option(help="Of those, the fraction masked.  [default: the rest]")
    ] = None,
    keep_share: Annotated[float, Option(help="Kept, and still predicted.")] = 0.1,
    rand_share: Annotated[float, Option(help="Replaced at random.")] = 0.1,
    insert_share: Annotated[float, Option(help="Insertions.")] = 0.1,
    drop_share: Annotated[float, Option(help="Dropped.")] = 0.1,
    extra_shares: Annotated[
        str | None, Option(help="A plugin's operations, as in swap:0.1.")
    ] = None,
    speaker: Annotated[
        bool, Option("--speaker", help="FILE has labelled examples, for the simulated speaker.")
    ] = False,
    language: Annotated[str | None, Option(help="The speaker's, if it is not English.")] = None,
    as_json: AsJson = False,
    plain: Plain = False,
    columns: Columns = None,
) -> None:
    """Show what training does to your words, and what the model must answer."""
    if speaker:
        _show_speaker(file, language, seed, as_json)
        return
    if language:
        raise WlmError("--language is the simulated speaker's. Add --speaker, or leave it out.")
    rates = WarpRates(
        warp_rate=warp_rate,
        mask_share=mask_share,
        keep_share=keep_share,
        rand_share=rand_share,
        insert_share=insert_share,
        drop_share=drop_share,
        extra_shares=parse_extra_shares(extra_shares),
    )
    console = Console()
    parts = stream_transcripts(file, ReadAs.of_flags(plain, columns))
    for index, transcript in enumerate(each for part in parts for each in part.transcripts):
        warped = warp_words(scored_words(transcript.best_hypothesis), rates, seed, index)
        if as_json:
            print_json(warped)
        else:
            cells = zip(warped["targets"], warped["input"], warped["operations"], strict=True)
            rows = "target", "input", "operation"
            show_columns(console, rows, zip(cells, warped["operations"], strict=True))


def _show_speaker(file: Path, language: str | None, seed: int, as_json: bool) -> None:
    from fairseq_wlm.formats.labelled import read_utterances
    from fairseq_wlm.runtime.decoding.domain import language_of_examples
    from fairseq_wlm.text.numbers.language import language_code
    from fairseq_wlm.warping.speaker.speaker import SimulatedSpeaker

    examples = read_utterances(file, "train")
    language = language_code(language or language_of_examples(examples))
    speaker = SimulatedSpeaker(examples, language, as_read=lambda text: tuple(text.split()))
    if not speaker.requests:
        raise WlmError(f"{file} has only examples that are out of scope. Give some requests.")
    console, rng = Console(), random.Random(seed)
    for example in speaker.requests:
        said = speaker.say(example, rng)
        stances = [each.name.lower() for each in said.stances]
        if as_json:
            labels = {"tags": said.tags, "stances": stances, "intent": said.intent}
            print_json({"example": example.text, "words": said.words, **labels})
        else:
            cells = zip(said.words, said.tags or [None] * len(stances), stances, strict=True)
            show_columns(console, ("said", "tag", "stance"), ((each, None) for each in cells))


class Folder(str, Enum):
    USER = "user"
    CONFIG = "config"


def locate(folder: Folder) -> Path:
    package = "fairseq_wlm" if folder is Folder.USER else "fairseq_wlm.hydra_configs"
    return Path(import_module(package).__path__[0])


def path(
    folder: Annotated[Folder | None, Argument(metavar="[user|config]", help="Just one.")] = None,
) -> None:
    """Print the folders for --user-dir and --config-dir."""
    for each in [folder] if folder else Folder:
        print(locate(each))
