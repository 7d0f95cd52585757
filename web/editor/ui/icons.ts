import {
  Bookmark,
  Box,
  Camera,
  Clapperboard,
  Folder,
  GitBranch,
  type IconNode,
  Lightbulb,
  Orbit,
  Sparkles,
  SprayCan,
  Timer,
  Wind,
} from "lucide";
import type { Path } from "../model/json.ts";
import { collectionOf } from "../model/outline.ts";

const ICONS: Record<string, IconNode> = {
  "": Clapperboard,
  effects: Sparkles,
  systems: Orbit,
  emitters: SprayCan,
  operators: Wind,
  rules: GitBranch,
  props: Box,
  lights: Lightbulb,
  cameras: Camera,
  cues: Timer,
  bursts: Timer,
  presets: Bookmark,
};

export function iconOf(path: Path): IconNode {
  return ICONS[collectionOf(path)] ?? Folder;
}
