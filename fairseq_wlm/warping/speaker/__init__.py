"""A simulated speaker, who says the user's examples as people do: with second thoughts."""
