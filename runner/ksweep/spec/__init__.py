"""What a spec may say, and how one is read, checked and drafted."""
