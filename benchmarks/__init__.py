"""Our speed and memory beside stock fairseq and transformers. See docs/performance.md."""
