"""Stories in the service: drafting, editing, approving and sharing."""
