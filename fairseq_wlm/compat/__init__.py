"""What fairseq and hydra need on today's Python and torch. Nothing else patches anything."""
