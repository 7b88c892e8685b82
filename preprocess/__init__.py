"""Raw corpora to fairseq's binary format. Installed as fairseq_wlm.preprocess."""
