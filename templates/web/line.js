// The line to the server that this page came from: WebTransport where that works, and otherwise WebSocket.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */
/** @typedef {{ port: number, certificate: number[] }} Server */

// The server's `webtransport.rs` has these four too, and says why.
const MAX_WHOLE_BYTES = 1100;
const [WHOLE, FIRST_HALF, SECOND_HALF] = [0, 1, 2];

// Beyond these, datagrams are lost, as a router would lose them.
const MAX_WAITING = 1024;
const MAX_UNSENT_BYTES = 16384;

// A firewall that drops UDP says nothing.
const WEBTRANSPORT_PATIENCE_MS = 3000;
const REDIAL_AFTER_MS = 1000;
// A server says something four times a second.
const SILENCE_MS = 3000;

/**
 * What the server says of itself. A static host has no such file, or answers with a page.
 * @returns {Promise<Server | undefined>}
 */
export async function findServer() {
  const response = await fetch("join.json", { cache: "no-store" });
  if (response.status >= 500) throw new Error(`the server is not there (${response.status})`);
  const server = await response.json().catch(() => undefined);
  return server?.certificate ? server : undefined;
}

export class Line {
  /** @type {Bytes[]} */
  waiting = [];
  /** @type {{ send(datagram: Bytes): void, close(): void } | undefined} */
  #open;
  #isDialling = false;
  #dialledAt = -Infinity;
  /** When the first datagram was sent that nothing has followed. */
  #unansweredSince = Infinity;
  #only;

  /** @param {string | null} only "webtransport" or "websocket", to try just that one. */
  constructor(only) {
    this.#only = only;
  }

  /**
   * A line that has closed or fallen silent is opened again. The game's connection moves over to the new one.
   * @param {Bytes} datagram
   */
  send(datagram) {
    const now = performance.now();
    if (now - this.#unansweredSince > SILENCE_MS) this.#open?.close();
    this.#unansweredSince = Math.min(this.#unansweredSince, now);
    if (this.#open) this.#open.send(datagram);
    else if (!this.#isDialling && now - this.#dialledAt > REDIAL_AFTER_MS) this.dial().catch(console.warn);
  }

  async dial() {
    this.#isDialling = true;
    try {
      this.#open = await (this.#only === "websocket" ? this.#webSocket() : this.#webTransport()).catch((error) => {
        if (this.#only) throw error;
        console.info(`no WebTransport: ${error.message}`);
        return this.#webSocket();
      });
    } finally {
      [this.#isDialling, this.#dialledAt, this.#unansweredSince] = [false, performance.now(), Infinity];
    }
  }

  /** @param {Bytes} datagram */
  #arrive(datagram) {
    this.#unansweredSince = Infinity;
    if (this.waiting.length < MAX_WAITING) this.waiting.push(datagram);
  }

  /**
   * @param {string} transport
   * @param {(datagram: Bytes) => void} send
   * @param {() => void} hangUp
   */
  #opened(transport, send, hangUp) {
    console.info(`the line is ${transport}`);
    const open = {
      send,
      close: () => {
        if (this.#open === open) this.#open = undefined;
        hangUp();
      },
    };
    return open;
  }

  async #webTransport() {
    if (!("WebTransport" in window)) throw new Error("this browser has none, or the page is not HTTPS");
    const server = await findServer();
    if (!server) throw new Error("the server has gone");
    const transport = new WebTransport(`https://${location.hostname}:${server.port}/`, {
      serverCertificateHashes: [{ algorithm: "sha-256", value: new Uint8Array(server.certificate) }],
    });
    const closed = transport.closed.catch(() => {});
    const timer = setTimeout(() => transport.close(), WEBTRANSPORT_PATIENCE_MS);
    await transport.ready.finally(() => clearTimeout(timer));
    /** @type {WebTransportDatagramDuplexStream & { createWritable?(): WritableStream }} */
    const datagrams = transport.datagrams;
    // By default all but one of those that arrive during a frame are dropped.
    Object.assign(datagrams, { incomingHighWaterMark: MAX_WAITING, incomingMaxBufferedDatagrams: MAX_WAITING });
    const writer = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
    /** @type {(kind: number, bytes: Bytes) => void} */
    const write = (kind, bytes) => void writer.write(Uint8Array.of(kind, ...bytes)).catch(() => {});
    /** @param {Bytes} datagram */
    const send = (datagram) => {
      if ((writer.desiredSize ?? 0) < -MAX_WAITING) return;
      if (datagram.length <= MAX_WHOLE_BYTES) return write(WHOLE, datagram);
      write(FIRST_HALF, datagram.subarray(0, datagram.length >> 1));
      write(SECOND_HALF, datagram.subarray(datagram.length >> 1));
    };
    const open = this.#opened("WebTransport", send, () => transport.close());
    Promise.race([closed, this.#read(datagrams.readable.getReader())]).then(open.close, open.close);
    return open;
  }

  /** @param {ReadableStreamDefaultReader<Bytes>} reader */
  async #read(reader) {
    let firstHalf = new Uint8Array();
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      const [kind, bytes] = [next.value[0], next.value.subarray(1)];
      if (kind === FIRST_HALF) firstHalf = bytes;
      else this.#arrive(kind === SECOND_HALF ? Uint8Array.of(...firstHalf, ...bytes) : bytes);
    }
  }

  async #webSocket() {
    const socket = new WebSocket(new URL("line", location.href).href.replace("http", "ws"));
    socket.binaryType = "arraybuffer";
    socket.onmessage = (event) => this.#arrive(new Uint8Array(event.data));
    await new Promise((resolve, reject) => {
      socket.onopen = resolve;
      socket.onclose = () => reject(new Error("cannot reach the server"));
    });
    /** @param {Bytes} datagram */
    const send = (datagram) => {
      if (socket.bufferedAmount < MAX_UNSENT_BYTES) socket.send(datagram);
    };
    const open = this.#opened("WebSocket", send, () => socket.close());
    socket.onclose = open.close;
    return open;
  }
}
