/** The arguments of ?overlay and ?tile. */
import type { Tile } from "../render/index.ts";

const MOST_TILES = 64;

function numbers(query: URLSearchParams, name: string): number[] | undefined {
  return query
    .get(name)
    ?.split(",")
    .map((text) => (/^\s*\d{1,5}(\.\d+)?\s*$/.test(text) ? Number(text) : Number.NaN));
}

export function readFrameRate(query: URLSearchParams): number | undefined {
  const given = numbers(query, "fps");
  if (!given || (given.length === 1 && given[0] >= 5 && given[0] <= 240)) return given?.[0];
  throw new Error("“fps” in the address must be a number from 5 to 240.");
}

/** Gives a screen's part of the wall from its size. The bezels hide some of the picture, as a window's bars would. */
export function readTile(query: URLSearchParams): ((width: number, height: number) => Tile) | undefined {
  const tile = numbers(query, "tile");
  if (!tile) return undefined;
  const [column, row, columns, rows] = tile;
  if (tile.length !== 4 || !tile.every(Number.isInteger) || Math.max(columns, rows) > MOST_TILES) {
    throw new Error(`“tile” in the address must be COLUMN,ROW,COLUMNS,ROWS: whole numbers up to ${MOST_TILES}.`);
  }
  if (column >= columns || row >= rows) {
    throw new Error(`A wall of ${columns} by ${rows} has no tile ${column},${row}: columns and rows count from 0.`);
  }
  const bezel = numbers(query, "bezel") ?? [0];
  if (bezel.length > 2 || bezel.some(Number.isNaN)) {
    throw new Error("“bezel” in the address must be the gap between pictures in pixels, or ACROSS,DOWN.");
  }
  const [across, down = across] = bezel;
  return (width, height) => {
    const wallWidth = columns * (width + across) - across;
    const wallHeight = rows * (height + down) - down;
    return {
      x: (column * (width + across)) / wallWidth,
      y: (row * (height + down)) / wallHeight,
      width: width / wallWidth,
      height: height / wallHeight,
    };
  };
}
