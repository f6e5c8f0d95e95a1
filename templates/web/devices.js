// Sound, gamepads, the pointer and the screen, and what `gl.js` gets wrong of WebGL 2.

// The game mixes once a frame, so this much must be queued to last until the next.
const LEAST_LEAD_SECONDS = 0.06;
const MOST_LEAD_SECONDS = 0.4;

export class Speaker {
  /** @type {AudioContext | undefined} */
  #context;
  /** When what is queued ends, in frames of the context's clock. */
  #end = 0;
  #askedAt = 0;
  #longestWait = 0;

  constructor() {
    // A browser plays nothing until the player has done something.
    for (const name of ["pointerdown", "keydown"]) addEventListener(name, () => this.#context?.resume());
  }

  /** How many frames to mix now, and at which rate. While nothing can be heard, sounds run on unheard. */
  wanted() {
    const { state, currentTime, sampleRate } = (this.#context ??= new AudioContext({ latencyHint: "interactive" }));
    const waited = Math.min((performance.now() - this.#askedAt) / 1000, MOST_LEAD_SECONDS);
    const isFirst = this.#askedAt === 0;
    this.#askedAt = performance.now();
    if (isFirst) return [0, sampleRate];
    if (state !== "running") return [Math.round(waited * sampleRate), sampleRate];
    this.#longestWait = Math.max(waited, this.#longestWait * 0.99);
    const lead = Math.min(Math.max(LEAST_LEAD_SECONDS, 1.5 * this.#longestWait + 0.03), MOST_LEAD_SECONDS);
    if (this.#end < currentTime * sampleRate) this.#end = Math.ceil((currentTime + 0.02) * sampleRate);
    return [Math.max(0, Math.round((currentTime + lead) * sampleRate) - this.#end), sampleRate];
  }

  /** @param {Float32Array} samples Left and right in turn. */
  play(samples) {
    const context = this.#context;
    if (context?.state !== "running") return;
    const buffer = context.createBuffer(2, samples.length / 2, context.sampleRate);
    for (const side of [0, 1]) {
      const channel = buffer.getChannelData(side);
      for (let frame = 0; frame < channel.length; frame++) channel[frame] = samples[2 * frame + side];
    }
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(this.#end / context.sampleRate);
    this.#end += buffer.length;
  }
}

const UNPLUGGED = 255;

export class Gamepads {
  /** @type {Map<number, number[]>} Each one's 16 buttons and 4 axes, as the game has been told. */
  #told = new Map();

  /** The next change: the gamepad, the control and its value. */
  next() {
    const pads = navigator.getGamepads?.() ?? [];
    for (const id of this.#told.keys()) {
      if (!pads[id]?.connected && this.#told.delete(id)) return [id, UNPLUGGED, 0];
    }
    for (const pad of pads) {
      if (!pad?.connected) continue;
      const told = this.#told.get(pad.index) ?? new Array(20).fill(0);
      this.#told.set(pad.index, told);
      const values = told.map((_, control) => (control < 16 ? pad.buttons[control]?.value : pad.axes[control - 16]) || 0);
      const control = values.findIndex((value, index) => value !== told[index]);
      if (control >= 0) return [pad.index, control, (told[control] = values[control])];
    }
    return undefined;
  }
}

const ESCAPE = 256;

/**
 * A browser gives the pointer and the whole screen only at a click, and takes the pointer back at Esc without telling
 * of the key.
 * @param {HTMLElement} hint Shown while the game waits for that click.
 */
export function followWishes(hint) {
  let [wantsPointer, wantsScreen, hadPointer] = [false, false, false];
  const lacksPointer = () => wantsPointer && document.pointerLockElement !== canvas;
  const showHint = () => (hint.hidden = !lacksPointer());
  const lock = async () => {
    // Not every system can leave out its acceleration.
    await canvas.requestPointerLock({ unadjustedMovement: true })?.catch(() => canvas.requestPointerLock());
  };
  const ask = () => {
    if (lacksPointer()) lock().catch(() => {});
    if (wantsScreen) document.documentElement.requestFullscreen?.().then(() => (wantsScreen = false), () => {});
  };
  importObject.env.sapp_set_cursor_grab = (/** @type {number} */ isWanted) => {
    // macroquad repeats it in every frame.
    if (wantsPointer === Boolean(isWanted)) return;
    [wantsPointer, hadPointer] = [Boolean(isWanted), false];
    if (isWanted) ask();
    else document.exitPointerLock();
    showHint();
  };
  importObject.env.sapp_set_fullscreen = (/** @type {number} */ isWanted) => {
    wantsScreen = Boolean(isWanted);
    if (isWanted) ask();
    else if (document.fullscreenElement) document.exitFullscreen();
  };
  /** @param {MouseEvent} event */
  const withhold = (event) => {
    // Until the game has the pointer, a click is no shot and a motion no turn.
    if (lacksPointer()) event.stopPropagation();
  };
  addEventListener("mousemove", withhold, true);
  addEventListener("mousedown", withhold, true);
  addEventListener("mousedown", ask, true);
  let escapedAt = -Infinity;
  addEventListener("keydown", (event) => event.code === "Escape" && (escapedAt = performance.now()), true);
  document.addEventListener("pointerlockchange", () => {
    showHint();
    if (hadPointer && lacksPointer() && document.hasFocus() && performance.now() - escapedAt > 500) {
      wasm_exports.key_down(ESCAPE, 0, 0);
      wasm_exports.key_up(ESCAPE, 0);
    }
    hadPointer = wantsPointer && !lacksPointer();
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  // Firefox would start a search at an apostrophe or a slash.
  canvas.addEventListener("keypress", (event) => event.ctrlKey || event.metaKey || event.preventDefault());
}

/** Makes the context that `gl.js` then finds. Returns whether a graphics card draws, or nothing without WebGL 2. */
export function startWebGl() {
  const probe = document.createElement("canvas").getContext("webgl2");
  if (!probe) return undefined;
  const name = probe.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? probe.RENDERER;
  const isAccelerated = !/swiftshader|llvmpipe|software|basic render/i.test(probe.getParameter(name));
  const gl = canvas.getContext("webgl2", { alpha: false, antialias: isAccelerated, powerPreference: "high-performance" });
  if (!gl) return undefined;

  // `gl.js` guesses how long an image is, and takes every one for bytes.
  /** @type {(type: number, pointer: number) => ArrayBufferView | null} */
  const pixels = (type, pointer) => (pointer ? new (type === gl.FLOAT ? Float32Array : Uint8Array)(wasm_memory.buffer, pointer >>> 0) : null);
  importObject.env.glTexImage2D = (target, level, kind, width, height, border, format, type, pointer) =>
    gl.texImage2D(target, level, kind, width, height, border, format, type, pixels(type, pointer));
  importObject.env.glTexSubImage2D = (target, level, x, y, width, height, format, type, pointer) =>
    gl.texSubImage2D(target, level, x, y, width, height, format, type, pixels(type, pointer));
  // It also uploads only the first matrix of an array.
  importObject.env.glUniformMatrix4fv = (location, count, transpose, pointer) =>
    gl.uniformMatrix4fv(GL.uniforms[location], Boolean(transpose), new Float32Array(wasm_memory.buffer, pointer >>> 0, 16 * count));
  return isAccelerated;
}
