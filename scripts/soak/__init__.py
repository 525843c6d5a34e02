"""Kills at random moments, each followed by a check of what is left."""
