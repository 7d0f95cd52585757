/** The worker's entry point: it owns the engine and the socket, and answers the client's calls. */
import { buffersIn, type Call, type FromWorker, type SentPicture, type ToWorker } from "../protocol/messages.ts";
import { Engine } from "./engine.ts";
import { Playback } from "./playback.ts";
import { Stream } from "./stream.ts";

const REPORT_MILLISECONDS = 100;

let loading: Promise<Engine>;
let stream: Stream | undefined;
let playback: Playback | undefined;
/** This clock minus the page's. No message arrives before it is sent, so the least difference seen is the most accurate. */
let clockOffset = Number.POSITIVE_INFINITY;

function tell(message: FromWorker, transfer: Transferable[] = []): void {
  const source = stream ?? playback;
  if (source) {
    const now = performance.now();
    const stats = source.stats();
    const tick = source.playoutTick(now / 1000);
    message.report = { stats };
    if (tick !== undefined) message.report.playout = { tick, at: now - clockOffset, speed: stats.speed };
  }
  postMessage(message, { transfer });
}

async function perform(engine: Engine, { name, argument }: Call): Promise<unknown> {
  switch (name) {
    case "connect":
      stream ??= new Stream(engine, tell);
      return stream.connection.open(argument);
    case "request":
      return stream?.connection.request(argument);
    case "player":
      return stream?.players.perform(argument);
    case "load":
      playback = new Playback(engine, argument);
      return tell({ status: { state: "live", detail: "" } });
    case "seek":
      return playback?.seek(argument);
    case "setSpeed":
      return playback?.setSpeed(argument);
    case "asset":
      return playback?.asset(argument);
    case "editLocal":
      return playback?.editLocal(argument);
    case "lookBack":
      return stream?.inspection.lookBack(argument);
    case "probe":
      return stream?.inspection.probe(argument);
    case "draw":
      if (argument.spare) engine.recycle(argument.spare);
      return (stream ?? playback)?.draw(argument.detail, argument.store) ?? null;
  }
}

function fail(error: Error): void {
  postMessage({ status: { state: "failed", detail: error.message } } satisfies FromWorker);
}

self.onmessage = async ({ data }: MessageEvent<ToWorker>) => {
  if ("wasm" in data) {
    loading = Engine.load(data.wasm);
    loading.catch(fail);
    return;
  }
  clockOffset = Math.min(clockOffset, performance.now() - data.sentAt);
  try {
    const result = await perform(await loading, data);
    const picture = data.name === "draw" ? (result as SentPicture | null) : null;
    const buffers = picture ? buffersIn({ sprites: picture.sprites, texels: picture.upload?.texels }) : [];
    tell({ answer: { id: data.id, result } }, buffers);
  } catch (error) {
    // A request fails alone. After any other error the engine's state is unknown.
    if (data.name === "request" || data.name === "player")
      tell({ answer: { id: data.id, error: (error as Error).message } });
    else fail(error as Error);
  }
};

setInterval(() => stream && tell({}), REPORT_MILLISECONDS);
