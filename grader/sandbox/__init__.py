"""Run students' code where it can reach nothing: in a process that Linux confines, or else in WebAssembly."""
