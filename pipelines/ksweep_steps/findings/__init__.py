"""What a careful reviewer would point out, one finding a function."""
