// Turns Deno into a bare JavaScript shell before Pyodide loads. Deno's permissions are the outer wall; this is the
// inner one, and it also removes what permissions do not cover, such as localStorage, which outlives a process.

const { args, exit, openSync, readFileSync, stdin, stdout } = Deno;
// Every global name but these is deleted. The few functions of Deno's that main.mjs needs were taken just above.
const KEPT = new Set(
  `globalThis undefined NaN Infinity parseInt parseFloat isNaN isFinite encodeURIComponent decodeURIComponent
  Object Function Array Number Boolean String Symbol BigInt Date RegExp Promise JSON Math Proxy Reflect Iterator
  Map Set WeakMap WeakSet WeakRef FinalizationRegistry Error AggregateError RangeError ReferenceError SyntaxError
  TypeError EvalError URIError ArrayBuffer SharedArrayBuffer DataView Int8Array Int16Array Int32Array Uint8Array
  Uint8ClampedArray Uint16Array Uint32Array Float32Array Float64Array BigInt64Array BigUint64Array
  WebAssembly TextEncoder TextDecoder`.split(/\s+/), // on any white space
);
const now = performance.now.bind(performance);
for (const name of Object.getOwnPropertyNames(globalThis)) {
  if (!KEPT.has(name)) delete globalThis[name];
}
// Without these, Python cannot pause to let a promise or an import go ahead.
delete WebAssembly.Suspending;
delete WebAssembly.promising;

const nothing = () => {};
let seed = 1;
// Chance is the same in every run, so that the same code gets the same marks. This is Lehmer's generator.
const randomByte = () => (seed = (seed * 48271) % 2147483647) % 256;
Object.assign(globalThis, {
  read: nothing, // Pyodide knows a shell by `read` and `load`
  load: nothing,
  readbuffer: (name) => readFileSync(name).buffer,
  setTimeout: nothing,
  console: { log: nothing, warn: nothing, error: nothing },
  performance: { now },
});

export const chance = (view) => view.forEach((_, at) => (view[at] = randomByte()));
export { args, exit, readFileSync as readFile };

export function readInto(name, bytes) {
  const file = openSync(name);
  for (let done = 0; done < bytes.length; ) {
    const count = file.readSync(bytes.subarray(done));
    if (count === null) throw new Error(`${name} is cut short.`);
    done += count;
  }
  file.close();
}

export function write(bytes) {
  for (let done = 0; done < bytes.length; ) done += stdout.writeSync(bytes.subarray(done));
}

// The caller sends one line and then waits, so a read never takes in part of the next.
export function readLine() {
  const decoder = new TextDecoder();
  const buffer = new Uint8Array(1 << 16);
  let line = "";
  while (!line.endsWith("\n")) {
    const count = stdin.readSync(buffer);
    if (count === null) exit(0);
    line += decoder.decode(buffer.subarray(0, count), { stream: true });
  }
  return line;
}
