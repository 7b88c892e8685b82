"""Models in from Hugging Face and stock fairseq, and out to Hugging Face and ONNX."""
