"""HTML pages and their charts: the evaluation report, and what an experiment's shares with it."""
