"""What stories are about, which of them report one event, and what is rising. Pure."""
