"""From the tagged hypotheses of one utterance to one request, with its confidence."""
