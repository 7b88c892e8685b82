"""The readers and writers of files. No torch, no fairseq.

`lines` turns bytes into lines, `detection` recognises their format, and a `Source` holds both for
the readers in `labelled`, `transcripts` and `corpus`. `fairseq_wlm.format_registry` adds formats.
"""
