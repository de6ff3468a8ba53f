// The patch of ground that a view marks out and looks at.

const ROOMY = { side: 11, margin: 2 };
const CLOSE_UP = { side: 6, margin: 0 };
const LARGEST_REGION_SIDE = 48;
const AHEAD_OF_SPAWN = 6;

/** `{west, east, north, south, top}`: the build zone, or else wherever there is something to see. */
export function areaOf({ buildZone, movementRegion, spawn, rows, surface }) {
  const top = rows.reduce((highest, row) => Math.max(highest, row[1] + 1), surface);
  const isSmall = (region) => Math.max(region.size.x, region.size.z) <= LARGEST_REGION_SIDE;
  const region = buildZone ?? (movementRegion && isSmall(movementRegion) ? movementRegion : null);
  if (region) {
    const west = Math.floor(region.origin.x);
    const north = Math.floor(region.origin.z);
    const east = west + Math.max(1, Math.floor(region.size.x));
    const south = north + Math.max(1, Math.floor(region.size.z));
    return { west, east, north, south, top };
  }
  const cells = rows.length > 0 ? rows : [aheadOf(spawn)];
  const [west, east] = spanOf(cells.map((cell) => cell[0]), ROOMY);
  const [north, south] = spanOf(cells.map((cell) => cell[2]), ROOMY);
  return { west, east, north, south, top };
}

/** A closer look at these blocks, where that is smaller than the area. */
export function closeUpOf(area, rows, surface) {
  const standing = rows.filter((row) => row[1] >= surface);
  if (standing.length === 0) {
    return area;
  }
  const [west, east] = spanOf(standing.map((row) => row[0]), CLOSE_UP);
  const [north, south] = spanOf(standing.map((row) => row[2]), CLOSE_UP);
  const closeUp = { west, east, north, south, top: area.top };
  const diagonal = (patch) => Math.hypot(patch.east - patch.west, patch.south - patch.north);
  return diagonal(closeUp) < diagonal(area) ? closeUp : area;
}

export function covers({ west, east, north, south }, rows) {
  return rows.every(([x, , z]) => west <= x && x < east && north <= z && z < south);
}

function aheadOf(spawn) {
  if (!spawn) {
    return [0, 0, 0];
  }
  const yaw = (spawn.yaw * Math.PI) / 180;
  const x = spawn.x - Math.sin(yaw) * AHEAD_OF_SPAWN;
  const z = spawn.z + Math.cos(yaw) * AHEAD_OF_SPAWN;
  return [Math.floor(x), 0, Math.floor(z)];
}

function spanOf(values, least) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b)) + 1;
  const margin = Math.max(least.margin, Math.ceil((least.side - (high - low)) / 2));
  return [low - margin, high + margin];
}
