"""The service, the directory and the class analysis, each beside its plain work."""
