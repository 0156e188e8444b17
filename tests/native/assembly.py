"""python -m tests.native.assembly FILE: the assembly of the launches pickled there, as JSON."""

import json
import pickle
import sys
from pathlib import Path

from llvmlite import binding

from syclten._compiler.server import build

sys.setrecursionlimit(8000)
binding.TargetMachine.emit_object = binding.TargetMachine.emit_assembly
print(json.dumps([build(launch)[1] for launch in pickle.loads(Path(sys.argv[1]).read_bytes())]))
