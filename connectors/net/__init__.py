"""What all traffic to outside services passes through."""
