"""Import models from Hugging Face and stock fairseq; export them to Hugging Face and ONNX."""
