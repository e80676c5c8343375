"""One module for each group of requests that the server answers."""
