"""Running background jobs: queues, stall detection and changes of the system clock."""
