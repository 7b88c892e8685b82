"""From a recording to an n-best list: Whisper, guided by a language model of the domain."""
