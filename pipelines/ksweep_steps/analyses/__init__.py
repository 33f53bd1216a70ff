"""What a spec may list under `analyses`, one a file."""
