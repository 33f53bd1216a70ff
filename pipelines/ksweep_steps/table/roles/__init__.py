"""What each column is probably for.

The values decide. A name counts only where they leave it open, as whole numbers do between a count and a code.
"""
