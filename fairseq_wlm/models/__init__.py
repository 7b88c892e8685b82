"""The transformer encoder, its heads, and the models built from them."""
