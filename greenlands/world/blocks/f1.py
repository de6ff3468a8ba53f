"""IGLU's measure: how much of the target was built, wherever it stands and however it is turned."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from greenlands.world.blocks.target import Changes
from greenlands.world.geometry import Region

# Changes can match only at the same height, with the same materials before and after.
Kind = tuple[int, int, int]
Spots = dict[Kind, list[tuple[int, int]]]


@dataclass(frozen=True)
class Overlap:
    matches: int
    precision: float
    recall: float
    f1: float


def overlap(target: Changes, built: Changes, zone: Region | None = None) -> Overlap:
    matches = _most_matches(_by_kind(target), _by_kind(built), zone)
    if matches == 0:
        return Overlap(0, 0.0, 0.0, 0.0)
    return Overlap(
        matches=matches,
        precision=matches / len(built),
        recall=matches / len(target),
        f1=2 * matches / (len(target) + len(built)),
    )


def _by_kind(changes: Changes) -> Spots:
    spots = defaultdict(list)
    for (x, y, z), (before, after) in changes.items():
        spots[y, before, after].append((x, z))
    return dict(spots)


def _most_matches(target: Spots, built: Spots, zone: Region | None) -> int:
    ceiling = sum(min(len(spots), len(built.get(kind, ()))) for kind, spots in target.items())
    if ceiling == 0:
        return 0
    # Most games build in place. Trying that first spares large builds the search over all pairs.
    best = 0
    if zone is None or _fits(_corners(target), 0, 0, zone):
        best = sum(len(set(spots) & set(built.get(kind, ()))) for kind, spots in target.items())
    for _ in range(4):
        if best == ceiling:
            break
        best = max(best, _best_shift(target, built, zone))
        target = {kind: [(-z, x) for x, z in spots] for kind, spots in target.items()}
    return best


def _best_shift(target: Spots, built: Spots, zone: Region | None) -> int:
    """Each pair of like changes votes for the shift that would bring them together."""
    votes: Counter[tuple[int, int]] = Counter()
    for kind, spots in target.items():
        partners = built.get(kind, ())
        votes.update((to_x - x, to_z - z) for x, z in spots for to_x, to_z in partners)
    corners = _corners(target)
    for (shift_x, shift_z), count in votes.most_common():
        if zone is None or _fits(corners, shift_x, shift_z, zone):
            return count
    return 0


def _corners(spots: Spots) -> list[tuple[int, ...]]:
    cells = [(x, kind[0], z) for kind, places in spots.items() for x, z in places]
    axes = list(zip(*cells, strict=True))
    return [tuple(map(min, axes)), tuple(map(max, axes))]


def _fits(corners: list[tuple[int, ...]], shift_x: int, shift_z: int, zone: Region) -> bool:
    return all(zone.holds((x + shift_x, y, z + shift_z)) for x, y, z in corners)
