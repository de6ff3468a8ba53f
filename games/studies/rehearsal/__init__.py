"""Scripted people, who go through a running server's real pages and sockets."""
