"""Patches that fairseq and hydra need on current Python and torch. All patching is done here."""
