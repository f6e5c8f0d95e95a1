// The game's files: those that were downloaded, and over them those that it has written to the browser's storage.

/** @type {Map<string, Uint8Array<ArrayBuffer>>} */
const downloaded = new Map();

// Several games may share a site, and with it the storage.
const PREFIX = `graftwork:${new URL(".", location.href).pathname}`;

/** @param {string} name */
export function read(name) {
  const written = stored(name);
  return written === null ? downloaded.get(name) : new TextEncoder().encode(written);
}

/** @param {string} name */
export function stored(name) {
  try {
    return localStorage.getItem(PREFIX + name);
  } catch {
    return null;
  }
}

/**
 * Returns why it could not, if the storage is full or forbidden.
 * @param {string} name
 * @param {string} text
 */
export function write(name, text) {
  try {
    localStorage.setItem(PREFIX + name, text);
    return undefined;
  } catch (error) {
    return String(error);
  }
}

/** @param {string} name */
export function remove(name) {
  localStorage.removeItem(PREFIX + name);
}

/** @param {string} folder */
export function list(folder) {
  const start = folder && `${folder}/`;
  const inside = [...downloaded.keys()].filter((name) => name.startsWith(start));
  return [...new Set(inside.map((name) => name.slice(start.length).split("/")[0]))].sort();
}

/**
 * @param {string} name
 * @param {(bytes: number) => void} [onProgress]
 */
export async function download(name, onProgress) {
  const response = await fetch(`./${name.split("/").map(encodeURIComponent).join("/")}`, { cache: "no-cache" });
  if (!response.ok || !response.body) throw new Error(`cannot download ${name} (${response.status})`);
  const counter = new TransformStream({
    transform(chunk, next) {
      onProgress?.(chunk.length);
      next.enqueue(chunk);
    },
  });
  const bytes = new Uint8Array(await new Response(response.body.pipeThrough(counter)).arrayBuffer());
  downloaded.set(name, bytes);
  return bytes;
}

/**
 * Downloads all that `files.json` lists, and returns the program.
 * @param {(share: number) => void} onProgress
 */
export async function downloadAll(onProgress) {
  /** @type {Record<string, number>} */
  const sizes = JSON.parse(new TextDecoder().decode(await download("files.json")));
  const total = Object.values(sizes).reduce((sum, size) => sum + size, 0);
  let done = 0;
  // A browser refuses thousands of requests at once.
  const names = Object.keys(sizes).values();
  const work = async () => {
    for (const name of names) await download(name, (bytes) => onProgress((done += bytes) / total));
  };
  await Promise.all(Array.from({ length: 6 }, work));
  const program = downloaded.get("game.wasm");
  if (!program) throw new Error("files.json lists no game.wasm");
  downloaded.delete("game.wasm");
  return program;
}
