"""Model text: its expressions, the functions that they may call, and their values."""
