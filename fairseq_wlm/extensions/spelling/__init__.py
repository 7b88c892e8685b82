"""Chinese spelling correction: Soft-Masked BERT, confusion sets and the SIGHAN files."""
