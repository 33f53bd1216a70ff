"""Simulations that say how far a result can be trusted."""
