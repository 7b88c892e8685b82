"""Our speed and memory beside stock fairseq and transformers. See docs/performance.md."""

# Before any module here imports fairseq, in spawned workers too: without the package's .pth file,
# as when wheels are only unpacked, it is this import that lets fairseq load.
import fairseq_wlm  # noqa: F401
