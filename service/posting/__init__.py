"""From an approved story to a post at a linked account, exactly once."""
