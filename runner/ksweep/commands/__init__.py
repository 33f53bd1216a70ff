"""The work behind each function of the api, one job a module."""
