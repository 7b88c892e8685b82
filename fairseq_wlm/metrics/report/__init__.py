"""HTML pages and charts: the evaluation report, and the parts that experiments' reports share."""
