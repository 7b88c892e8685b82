"""Run a grid of our own commands, gather the results and write the report."""
