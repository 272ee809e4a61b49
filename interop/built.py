"""Reads cargo's JSON messages; prints the binary that was built, or fails on any warning."""

import json
import sys

messages = [json.loads(line) for line in sys.stdin]
complaints = [m["message"]["rendered"] for m in messages if m["reason"] == "compiler-message"]
if complaints or not any(m["reason"] == "build-finished" and m["success"] for m in messages):
    sys.exit("".join(complaints) or "the build failed")
print(next(m["executable"] for m in messages if m.get("executable")))
