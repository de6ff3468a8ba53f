"""Teams, tournaments, roles and API keys; who may do what; and the work that is owed."""
