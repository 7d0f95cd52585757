/** Other programs' effects, which the server converts. */
import { api } from "../../pages/page.ts";
import type { JsonObject } from "../model/json.ts";
import { upload } from "./files.ts";

interface Imported {
  document: JsonObject;
  notes: { file: string; line?: number; text: string }[];
  textures: { name: string; data: string }[];
}

export async function isForeign(file: File): Promise<boolean> {
  if (!/\.json$/i.test(file.name)) return /\.(particle|plist|pex)$/i.test(file.name);
  return /"type"\s*:\s*"ParticleEmitter"/.test(await file.text().catch(() => ""));
}

function toBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Uploads the textures, and gives the effects by name and a line for each thing that was lost. */
export async function importFile(file: File, others: File[]): Promise<{ effects: JsonObject; notes: string[] }> {
  const entries = await Promise.all([file, ...others].map(async (each) => [each.name, await toBase64(each)]));
  const body = JSON.stringify({ files: Object.fromEntries(entries) });
  const { document, notes, textures }: Imported = await (await api("v1/import", { method: "POST", body })).json();
  for (const { name, data } of textures)
    await upload(new File([Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0))], name));
  return {
    effects: (document.effects as JsonObject | undefined) ?? { [file.name]: document },
    notes: notes.map((note) => `${note.file}: ${note.line ? `line ${note.line}: ` : ""}${note.text}`),
  };
}
