"""`wlm hear`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fairseq_wlm.cli import options
from fairseq_wlm.errors import WlmError
from fairseq_wlm.extras import require_extra
from fairseq_wlm.terminal import printable


def hear(
    data: Annotated[Path, Argument(help="A labelled file, a Rasa project or a folder of splits.")],
    out: Annotated[Path, Option(metavar="FILE", help="The transcripts to write, as JSON Lines.")],
    recogniser: Annotated[
        str | None,
        Option(metavar="NAME", help="A Whisper, or its folder.  [default: openai/whisper-tiny]"),
    ] = None,
    recogniser_command: Annotated[
        str | None, Option(metavar="COMMAND", help="Your own, with {} for a WAV file's path.")
    ] = None,
    voice: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="One of Piper's. Repeat it.  [default: three English ones]"),
    ] = None,
    noise: Annotated[
        list[Path] | None,
        Option(metavar="AUDIO", help="Background noise. Repeat it.  [default: made up]"),
    ] = None,
    snr: Annotated[
        tuple[float, float], Option(metavar="LOW HIGH", help="Signal-to-noise ratios, in dB.")
    ] = (3, 24),
    takes: Annotated[int, Option(metavar="N", min=1, max=100, help="Of each sentence.")] = 2,
    limit: Annotated[
        int, Option(metavar="N", min=1, help="The most examples, and listed values, to speak.")
    ] = 1000,
    values: options.Values = None,
    language: options.DataLanguage = None,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same recordings.")] = 1,
    form: options.Format = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Speak your examples with synthetic voices, and write what a recogniser hears.

    Give the result to `wlm fit --heard`. The same command resumes a stopped run.
    """
    require_extra("speech")
    if recogniser is not None and recogniser_command is not None:
        raise WlmError("there are two recognisers. Leave out --recogniser or --recogniser-command.")
    if not -100 <= snr[0] <= snr[1] <= 100:
        raise WlmError(f"--snr is {snr[0]:g} {snr[1]:g}. Give the lower first, both within 100 dB.")
    from fairseq_wlm.workflows.hear.run import HearSettings, hear

    settings = HearSettings(
        recogniser=recogniser,
        command=recogniser_command,
        voices=voice or (),
        snr_db=snr,
        takes=takes,
        seed=seed,
    )
    hear(
        data,
        out,
        settings,
        noise_files=noise or (),
        limit=limit,
        values=values,
        language=language,
        form=form,
        overwrite=overwrite,
    )
    print(printable(f"Wrote {out}. Train with it: wlm fit {data} --heard {out} --out DIR"))
