"""Which pipeline and which method did best. The first screen, Side by side and the paper all say it from here."""
