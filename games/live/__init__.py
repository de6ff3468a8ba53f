"""Our own game host: join links, the lobby, rooms and the browser client."""
