"""What one picture is: its pixels, its metadata, its content and its kind."""
