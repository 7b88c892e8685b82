"""An experiment's tables, charts and HTML page."""
