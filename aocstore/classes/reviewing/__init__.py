"""What a reader needs to judge findings one by one. Nothing here writes a file."""
