"""Speak a sentence, add noise to it, and recognise it."""
