"""Left-to-right language models: n-gram, feed-forward and recurrent, and fairseq's own."""
