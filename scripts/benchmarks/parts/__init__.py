"""The parts of the suite. Each takes the settings, and yields rows of the table of targets."""
