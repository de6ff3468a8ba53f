"""Rank agents from blind votes, and say how sure the ranking is."""
