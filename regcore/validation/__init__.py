"""How a model does on rows that it did not see, and whether a wider one would do better."""
