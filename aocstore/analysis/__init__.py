"""What can be read off a context or its order."""
