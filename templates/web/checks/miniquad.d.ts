// The globals of miniquad's `gl.js` that the page uses.

declare const canvas: HTMLCanvasElement;
declare const GL: { uniforms: WebGLUniformLocation[] };
declare const importObject: { env: Record<string, (...numbers: number[]) => unknown> };
declare const wasm_exports: Record<string, (...numbers: number[]) => number>;
declare const wasm_memory: WebAssembly.Memory;
declare function add_missing_functions_stabs(program: WebAssembly.Module): void;
declare var blocking_event_loop: boolean;
