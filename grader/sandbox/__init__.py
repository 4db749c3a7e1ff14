"""Run students' code where it can reach nothing: Python compiled to WebAssembly (Pyodide), under Deno."""
