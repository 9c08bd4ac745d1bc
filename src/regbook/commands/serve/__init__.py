"""`regbook serve`: a file watcher and a web server, in front of a long-lived builder process."""
