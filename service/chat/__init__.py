"""Stories in a chat: photos come in, and drafts go out with buttons."""
