import type { Path } from "../model/json.ts";
import { collectionOf } from "../model/outline.ts";
import {
  Bookmark,
  Box,
  Camera,
  Clapperboard,
  Folder,
  GitBranch,
  type Glyph,
  Lightbulb,
  Orbit,
  Sparkles,
  SprayCan,
  Timer,
  Wind,
} from "./glyphs.ts";

const ICONS: Record<string, Glyph> = {
  "": Clapperboard,
  effects: Sparkles,
  systems: Orbit,
  emitters: SprayCan,
  operators: Wind,
  influences: Wind,
  rules: GitBranch,
  props: Box,
  lights: Lightbulb,
  cameras: Camera,
  cues: Timer,
  bursts: Timer,
  presets: Bookmark,
};

export function iconOf(path: Path): Glyph {
  return ICONS[collectionOf(path)] ?? Folder;
}
