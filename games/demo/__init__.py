"""An example tournament, with baseline agents to play against."""
