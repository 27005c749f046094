"""Which way of choosing picks best, judged by what is known of the photos apart from Photoplay."""
