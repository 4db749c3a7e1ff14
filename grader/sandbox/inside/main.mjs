// The host of the WebAssembly sandbox. It runs under Deno, and starts Pyodide, which is Python compiled to WebAssembly.
// sandbox/webassembly.py starts it, and wasm.py is the Python that it calls.
// One process serves one student. `main.mjs save numpy+sympy` prints the memory of a Python that has imported those;
// `main.mjs serve numpy+sympy` starts from that memory, many times as fast, and answers a request a line.

import { args, chance, exit, readFile, readInto, readLine, write } from "./bare.mjs";
import { loadPyodide } from "./pyodide.mjs";
import createModule from "./pyodide.asm.mjs";

const MOST_PRINTED = 5e6; // bytes for one request
const [mode, imported] = args;
const encoder = new TextEncoder();
const readJson = (name) => JSON.parse(new TextDecoder().decode(readFile(name)));
const say = (text) => write(encoder.encode(text + "\n"));

// Python's files live in memory. The runtime's own are read when they are first used.
function mount(FS) {
  FS.mkdir("/packages");
  for (const [name, size] of Object.entries(readJson("packages.json"))) {
    const node = FS.create(`/packages/${name}`, 0o444);
    let contents;
    node.usedBytes = size;
    Object.defineProperty(node, "contents", { get: () => (contents ??= readFile(`packages/${name}`)) });
  }
}

// Pyodide's snapshots leave out compiled extensions, so we note where each lay and load it there again.
function extensions({ LDSO, HEAPU32 }) {
  // A handle is the address of the loader's record of a library, which has its place in memory at byte 12, and its
  // place in the table of functions at byte 20.
  const field = (handle, offset) => HEAPU32[(Number(handle) + offset) / 4];
  return Object.entries(LDSO.loadedLibsByHandle)
    .filter(([, { name }]) => name.endsWith(".so"))
    .map(([handle, { name }]) => ({ handle, name, memory: field(handle, 12), table: field(handle, 20) }))
    .sort((first, second) => first.table - second.table);
}

// The memory holds places in the table of functions, so one that has moved would silently give wrong numbers.
function tableFrom({ wasmTable }, first) {
  return Array.from({ length: wasmTable.length - first }, (_, at) => wasmTable.get(first + at)?.name).join();
}

// Put the saved state back: load each compiled extension where it lay, and then read the saved memory in.
function restore(module, saved) {
  module.growMemory(saved.size);
  for (const { handle, name, memory, table } of saved.extensions) {
    // A gap is a place that was taken and given up again, and that the next extension fills.
    while (module.wasmTable.length < table) module.freeTableIndexes.push(module.wasmTable.grow(1));
    module.placeAt = memory;
    module.loadDynamicLibrary(name, { global: false, nodelete: true }, {});
    module.LDSO.loadedLibsByHandle[handle] = module.LDSO.loadedLibsByName[name];
  }
  delete module.placeAt;
  if (tableFrom(module, saved.extensions[0].table) !== saved.table) throw new Error("An extension has moved.");
  readInto(`${imported}.memory`, module.HEAPU8.subarray(0, saved.size));
}

function start(options, prepare = () => {}) {
  return loadPyodide({
    indexURL: "./",
    jsglobals: {},
    lockFileContents: { info: { abi_version: "2026_0" }, packages: {} },
    packageBaseUrl: "./",
    env: { PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1" },
    async createPyodideModule(settings) {
      const module = await createModule({ ...settings, chance });
      mount(module.FS);
      prepare(module);
      return module;
    },
    ...options,
  });
}

// Import the libraries, and print one line of JSON that describes Python's memory, followed by that memory itself.
async function save() {
  const python = await start({ _makeSnapshot: true });
  python.runPython(`import sys
sys.path.append("/packages/kmquiz.zip")
from grader.sandbox.inside import wasm
wasm.prepare("${imported}".split("+")[1:])`);
  const module = python._module;
  const [snapshot, size, loaded] = [python.makeMemorySnapshot(), module.HEAP8.length, extensions(module)];
  const header = [...snapshot.subarray(0, -size)]; // Pyodide's own notes: the memory follows them
  say(JSON.stringify({ header, size, extensions: loaded, table: tableFrom(module, loaded[0].table) }));
  write(snapshot.subarray(-size));
}

// Start from the saved memory, say "{}" to show that all is ready, and answer requests until the input ends.
async function serve() {
  const saved = readJson(`${imported}.json`);
  const python = await start({ _loadSnapshot: new Uint8Array(saved.header) }, (module) => restore(module, saved));
  delete globalThis.readbuffer;
  let printed = 0;
  const count = {
    write(bytes) {
      printed += bytes.length;
      if (printed > MOST_PRINTED) {
        say('{"failure": {"cause": "output"}}');
        exit(0);
      }
      return bytes.length;
    },
  };
  python.setStdout(count);
  python.setStderr(count);
  python.setStdin({ read: () => 0 });
  const answer = python.pyimport("grader.sandbox.inside.wasm").answer;
  say("{}");
  // This loop never yields, so nothing that the code leaves for later is ever run.
  for (;;) {
    printed = 0;
    answer(readLine(), say);
  }
}

try {
  await (mode === "save" ? save() : serve());
} catch (error) {
  say(JSON.stringify({ failure: { cause: "crash", message: String(error.stack ?? error).slice(0, 2000) } }));
  exit(1);
}
