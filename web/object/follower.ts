import { Euler, MathUtils, Matrix4, type Object3D, Quaternion, Vector3 } from "three";
import { LiveClient, type LocalClient, type Player, TICK_RATE } from "../client/index.ts";
import { accepted } from "../client/requests.ts";

/** A server hears of an effect's move this often, in seconds. It is under three frames, so that none waits for a fourth. */
const LIVE_INTERVAL = 0.04;
const LONGEST_EASE = 0.25;
/** About as long as the server takes to bring an effect to its last move. */
const LAST_EASE = 0.1;
/** More unanswered moves than this mean a stalled link, which more would only clog. */
const MOST_UNANSWERED = 16;

const matrix = new Matrix4();
const position = new Vector3();
const turn = new Quaternion();
const scale = new Vector3();
const euler = new Euler();

/** Two triples of Euler angles give each turn. Easing to the far one would swing the effect round on the way. */
function nearestAngles({ x, y, z }: Euler, previous: number[]): number[] {
  const plain = [x, y, z].map(MathUtils.radToDeg);
  const flipped = [plain[0] + 180, 180 - plain[1], plain[2] + 180];
  const closeness = (angles: number[]) =>
    angles.reduce((sum, angle, axis) => sum + Math.cos(MathUtils.degToRad(angle - previous[axis])), 0);
  return closeness(flipped) > closeness(plain) ? flipped : plain;
}

/** An effect's or a player's hold on an object. */
export interface Following {
  /** Makes the next move a jump, which leaves no streak. Call it when the object teleports. */
  jump(): void;
  /** Leaves it where it is. */
  stop(): void;
}

/** Passes an object's moves on, so that particles are born all along its way. @internal */
export class Follower {
  #rotation = [0, 0, 0];
  /** The last pose sent. With none, the next is a jump. */
  #sent?: string;
  #lookedAt = Number.NEGATIVE_INFINITY;
  #unanswered = 0;
  #complaint = "";

  constructor(
    private readonly client: LiveClient | LocalClient,
    private readonly effect: string | Player,
    private readonly leader: Object3D,
  ) {}

  jump(): void {
    this.#sent = undefined;
  }

  /** A live effect's moves are not stored, so its last pose is. */
  stop(): void {
    if (!this.#sent || typeof this.effect !== "string" || !(this.client instanceof LiveClient)) return;
    this.client.set(this.effect, JSON.parse(this.#sent), LAST_EASE).catch((error) => this.#fail(error));
  }

  /** `space` is what the effect's position is measured in. */
  update(seconds: number, space: Object3D): void {
    const isEffect = typeof this.effect === "string";
    const isPaced = isEffect && this.client instanceof LiveClient;
    const elapsed = seconds - this.#lookedAt;
    // A player keeps its pose while its client is away, and joins again there.
    const isAway = isEffect && this.client.status.state !== "live";
    if (isAway) this.jump();
    if (isAway || (isPaced && elapsed < LIVE_INTERVAL) || this.#unanswered >= MOST_UNANSWERED) return;
    this.#lookedAt = seconds;

    this.leader.updateWorldMatrix(true, false);
    matrix.copy(space.matrixWorld).invert().multiply(this.leader.matrixWorld).decompose(position, turn, scale);
    const rotation = nearestAngles(euler.setFromQuaternion(turn), this.#rotation);
    if (rotation.every(Number.isFinite)) this.#rotation = rotation;
    const pose = { position: position.toArray(), rotation: this.#rotation };
    const text = JSON.stringify(pose);
    if (text === this.#sent) return;

    const jump = !this.#sent;
    this.#sent = text;
    if (typeof this.effect !== "string") {
      if (pose.position.every(Number.isFinite)) this.effect.move({ ...pose, jump });
      return;
    }
    this.#unanswered++;
    const sent =
      this.client instanceof LiveClient
        ? this.client
            .request("PUT", `effects/${encodeURIComponent(this.effect)}/pose`, { ...pose, jump })
            .then(accepted)
        : this.client.set(this.effect, pose, jump ? 0 : MathUtils.clamp(elapsed, 1 / TICK_RATE, LONGEST_EASE));
    sent.catch((error) => this.#fail(error)).finally(() => this.#unanswered--);
  }

  /** The effect may yet be made, so it keeps trying. */
  #fail({ message }: Error): void {
    this.jump();
    if (message === this.#complaint || this.client.status.state !== "live") return;
    this.#complaint = message;
    console.warn(`Mote cannot move “${this.effect}”: ${message}`);
  }
}
