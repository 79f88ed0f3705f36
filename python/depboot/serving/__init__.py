"""A server that answers the REST calls of UDPipe, and has a page for people."""

from depboot.serving.server import running, serve

__all__ = ["running", "serve"]
