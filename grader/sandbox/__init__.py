"""Run students' code where it can reach nothing: in a process that Linux confines, or else in WebAssembly.

trials.py is the way in: it runs one answer's code. It talks to the student's process through session.py, which also
enforces the limits on time and memory. runtime.py chooses who starts that process, linux.py or webassembly.py. The code
in inside/ is what runs in the confined process itself.
"""
