"""The decoder: from an utterance's tagged n-best list to one request, with its confidence."""
