// Loads the game, asks for a name, and then answers the game's questions. `gl.js`, which is miniquad's, comes first.

import { Gamepads, Speaker, followWishes, startWebGl } from "./devices.js";
import * as files from "./files.js";
import { Line, findServer } from "./line.js";

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

const HIDDEN_FRAME_MS = 16;

const link = new URLSearchParams(location.search);
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
const line = new Line(link.get("transport"));
let [hasEnded, isClosing] = [false, false];

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 */
function find(selector, kind) {
  const element = document.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`the page has no ${selector}`);
  return element;
}

const [cover, status] = [find("main", HTMLElement), find("#status", HTMLElement)];
const [progress, form] = [find("progress", HTMLProgressElement), find("form", HTMLFormElement)];

/** @param {string} fault Empty if the game has ended well. */
function end(fault) {
  if (hasEnded) return;
  hasEnded = true;
  if (fault) console.error(fault);
  status.textContent = fault || "The game is over.";
  status.classList.toggle("fault", Boolean(fault));
  const again = find("#again", HTMLElement);
  again.onclick = () => location.reload();
  [cover.hidden, again.hidden, progress.hidden, form.hidden] = [false, false, true, true];
  // Stops the frames of `gl.js`.
  window.blocking_event_loop = true;
  document.exitPointerLock();
}

/** @returns {Promise<string>} */
function askName() {
  const input = find("input", HTMLInputElement);
  [input.value, form.hidden] = [files.stored("name") ?? "", false];
  input.select();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      form.hidden = true;
      files.write("name", input.value.trim());
      resolve(input.value.trim());
    };
  });
}

/** @param {string} player */
function secret(player) {
  try {
    const key = `graftwork:${player}`;
    const kept = sessionStorage.getItem(key) ?? crypto.getRandomValues(new Uint8Array(32)).join();
    sessionStorage.setItem(key, kept);
    return Uint8Array.from(kept.split(","), Number);
  } catch {
    return undefined;
  }
}

/**
 * What `platform/browser/page.rs` can ask for. Bytes go back as they are, `undefined` and `false` as no answer, a string
 * as its text, and anything else as JSON.
 * @param {object} invitation
 * @param {boolean} isAccelerated
 * @returns {Record<string, (argument: Bytes) => unknown>}
 */
function services(invitation, isAccelerated) {
  const [speaker, gamepads] = [new Speaker(), new Gamepads()];
  const text = decoder.decode.bind(decoder);
  return {
    link: () => invitation,
    accelerated: () => isAccelerated,
    hidden: () => document.hidden,
    closing: () => isClosing,
    random: (room) => crypto.getRandomValues(room),
    secret: (player) => secret(text(player)),
    log: (message) => console.log(text(message)),
    report: (report) => console.log((document.body.dataset.report = text(report))),
    end: (fault) => end(text(fault)),
    send: (datagram) => line.send(datagram),
    receive: () => line.waiting.shift(),
    read: (name) => files.read(text(name)),
    size: (name) => files.read(text(name))?.length,
    list: (folder) => files.list(text(folder)),
    write: (pair) => files.write(.../** @type {[string, string]} */ (JSON.parse(text(pair)))),
    remove: (name) => files.remove(text(name)),
    "sound wanted": () => speaker.wanted(),
    sound: (samples) => speaker.play(new Float32Array(samples.buffer)),
    gamepad: () => gamepads.next(),
  };
}

/** @param {ReturnType<typeof services>} all */
function offer(all) {
  /** @type {(pointer: number, length: number) => Uint8Array} */
  const memory = (pointer, length) => new Uint8Array(wasm_memory.buffer, pointer >>> 0, length >>> 0);
  /** @type {Uint8Array} */
  let answer = new Uint8Array();
  importObject.env.graftwork_now = () => performance.now();
  importObject.env.graftwork_answer = (room, length) => memory(room, length).set(answer);
  importObject.env.graftwork_ask = (name, nameLength, argument, argumentLength) => {
    const value = all[decoder.decode(memory(name, nameLength))](memory(argument, argumentLength).slice());
    if (value === undefined || value === false) return -1;
    answer = value instanceof Uint8Array ? value : encoder.encode(typeof value === "string" ? value : JSON.stringify(value));
    return answer.length;
  };
}

/** A hidden page gets no frames, and its timers come once a minute. Those of a worker go on. */
function keepTicking() {
  const script = new Blob([`onmessage = () => setTimeout(() => postMessage(0), ${HIDDEN_FRAME_MS})`], { type: "text/javascript" });
  const clock = new Worker(URL.createObjectURL(script));
  let isAwaited = false;
  const wind = () => {
    if (document.hidden && !hasEnded && !isAwaited) clock.postMessage((isAwaited = true));
  };
  clock.onmessage = () => {
    isAwaited = false;
    if (document.hidden && !hasEnded) wasm_exports.frame();
    wind();
  };
  document.addEventListener("visibilitychange", wind);
  wind();
  addEventListener("pagehide", () => {
    isClosing = true;
    if (!hasEnded) wasm_exports.frame();
  });
  // The game has ended by the time that Back brings the page out of the browser's cache.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}

async function main() {
  status.textContent = "Loading…";
  if (!("WebAssembly" in window)) throw new Error("this game needs WebAssembly, which this browser lacks or has turned off");
  const isAccelerated = startWebGl();
  if (isAccelerated === undefined) throw new Error("this game needs WebGL 2, which this browser lacks or has turned off");
  canvas.addEventListener("webglcontextlost", () => end("the browser has taken the graphics card from this page"));

  const [replay, token] = [link.get("replay"), new URLSearchParams(location.hash.slice(1)).get("token")];
  const server = link.has("alone") || replay ? undefined : await findServer();
  // A token has its player's name in it.
  const named = link.get("name") || (server && !token ? askName() : "player");
  const program = await WebAssembly.compile(await files.downloadAll((share) => (progress.value = share))).catch((error) => {
    throw new Error(`this browser cannot run the game, and may be too old (${error.message})`);
  });
  if (replay) await files.download(replay);
  [status.textContent, progress.hidden] = ["", true];
  const name = await named;
  if (server) {
    status.textContent = "Connecting…";
    await line.dial();
  }

  /** @param {string} key */
  const number = (key) => Math.max(Number(link.get(key)) || 0, 0);
  const port = location.port || (location.protocol === "https:" ? 443 : 80);
  const invitation = {
    server: server && `${location.hostname}:${port}`,
    name,
    token,
    replay,
    bot: link.has("bot"),
    rtt: number("rtt"),
    loss: number("loss"),
    seconds: number("seconds") || null,
  };
  offer(services(invitation, isAccelerated));
  followWishes(find("#hint", HTMLElement));
  add_missing_functions_stabs(program);
  const { exports } = await WebAssembly.instantiate(program, importObject);
  Object.assign(window, { wasm_exports: exports, wasm_memory: exports.memory });
  cover.hidden = true;
  canvas.focus();
  // These register the game's types.
  wasm_exports.__wasm_call_ctors();
  if (wasm_exports.main(0, 0) !== 0) end("the game did not start; run it outside a browser to see why");
  if (!hasEnded) keepTicking();
}

addEventListener("error", (event) => end(`the game has crashed: ${event.message}`));
main().catch((error) => end(error.message));
