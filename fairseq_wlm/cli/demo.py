"""`wlm demo`."""

from fairseq_wlm.cli.options import OutFolder, Overwrite


def demo(out: OutFolder, overwrite: Overwrite = False) -> None:
    """Prepare, pre-train, fine-tune, score and predict, offline, in a few minutes."""
    from fairseq_wlm.workflows.demo.run import run_demo

    run_demo(out, overwrite)
