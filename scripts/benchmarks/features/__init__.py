"""Every feature beside the plain work that it must do."""
