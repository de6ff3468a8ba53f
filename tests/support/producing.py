"""Send events to a hub as the plugin does, with the real producer client."""

import json

from azure.eventhub import EventData, EventHubProducerClient


def producer(connection_string, **options):
    options = {"eventhub_name": "games", "retry_backoff_factor": 0.05} | options
    return EventHubProducerClient.from_connection_string(connection_string, **options)


def body_of(event):
    return event if isinstance(event, bytes) else json.dumps(event).encode()


def send_each(client, events):
    """One at a time, with the game's id as the partition key."""
    for event in events:
        key = None if isinstance(event, bytes) else event["gameId"]
        client.send_event(EventData(body_of(event)), partition_key=key or None)


def send_to(client, partition, events):
    for start in range(0, len(events), 500):
        batch = [EventData(body_of(event)) for event in events[start : start + 500]]
        client.send_batch(batch, partition_id=partition)
