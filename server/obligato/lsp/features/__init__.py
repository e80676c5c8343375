"""Each module here registers the handlers of one group of requests and commands."""
