"""Games, seats, the event log, settlement and archives."""
