"""Agent services, their keys and their presence."""
