"""Analysis on other machines, over Celery and Valkey. It is imported only when PHOTOPLAY_BROKER is set."""
