"""Text in, predictions out, on numpy. A back end supplies the model's scores."""
