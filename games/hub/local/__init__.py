"""An Event Hub on loopback, with as much of AMQP 1.0 as the Python SDK uses."""
