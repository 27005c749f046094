"""Finding the events in a camera roll. Times are seconds of local time, read as if it were UTC."""
