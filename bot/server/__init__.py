"""The web server and the queue behind it."""
