"""How an outcome scatters about its mean, and how that mean follows from the drivers."""
