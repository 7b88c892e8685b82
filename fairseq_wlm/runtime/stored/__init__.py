"""What a model is stored as: its task state, an export's files, and migrations of old formats."""
