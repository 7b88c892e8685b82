"""Knowledge distillation: a small student that learns to answer as a fine-tuned labeler does."""
