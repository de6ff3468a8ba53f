"""Event Hubs: reading game events from it, tokens for it, and a local one to try it with."""
