"""Figures, tables and sentences that more than one section or page uses."""
