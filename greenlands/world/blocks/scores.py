"""How close a block world is to its target."""

from greenlands.world.blocks.f1 import overlap
from greenlands.world.blocks.state import BlockState
from greenlands.world.blocks.target import Changes
from greenlands.world.engine import Scores, mean

NEAR_ENOUGH = 10
DECISIVE_SCORES = ("blocks", "inventory", "hold", "location")


def block_scores(state: BlockState) -> Scores:
    wanted, built = state.target_changes, state.changes
    anywhere = overlap(wanted, built, state.task.build_zone)
    return {
        "blocks": _blocks(wanted, built),
        "f1": anywhere.f1,
        "precision": anywhere.precision,
        "recall": anywhere.recall,
        "inventory": _inventory(state),
        "hold": _hold(state),
        "location": _location(state),
    }


def target_reached(scores: Scores) -> bool | None:
    judged = [scores[name] for name in DECISIVE_SCORES if scores[name] is not None]
    return all(value == 1 for value in judged) if judged else None


def _blocks(wanted: Changes, built: Changes) -> float | None:
    if not wanted and not built:
        return None
    return len(wanted.items() & built.items()) / max(len(wanted), len(built))


def _inventory(state: BlockState) -> float | None:
    shares = [
        _item_share(expected, max(0, state.player(role_id).inventory[item]))
        for role_id, items in state.target.inventories.items()
        for item, expected in items.items()
    ]
    return mean(shares)


def _item_share(expected: int, held: int) -> float:
    if expected == 0:
        return float(held == 0)
    return max(0, expected - abs(expected - held)) / expected


def _hold(state: BlockState) -> float | None:
    wanted = state.target.held.items()
    return mean([state.player(role_id).held == item for role_id, item in wanted])


def _location(state: BlockState) -> float | None:
    arrived = []
    for role_id, place in state.target.locations.items():
        location = state.player(role_id).location
        arrived.append(location is not None and location.distance_to(place) <= NEAR_ENOUGH)
    return mean(arrived)
