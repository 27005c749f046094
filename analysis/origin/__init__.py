"""What is known of a picture beyond its bytes: from its name, its sidecars, an export or other cameras."""
