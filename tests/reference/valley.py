"""valley.py > valley.json: curves of losses, and where fastai's valley rule points on each."""

import ast
import importlib.metadata
import json
import math
import random

# Only this one function is run, since fastai as a whole imports with few releases of PyTorch.
source = importlib.metadata.distribution("fastai").locate_file("fastai/callback/schedule.py")
module = ast.parse(source.read_text())
module.body = [node for node in module.body if getattr(node, "name", "") == "valley"]
fastai = {}
exec(compile(module, source, "exec"), fastai)

generator = random.Random(1)
for count in [85] * 6 + [60, 41, 23, 12]:
    bottom, width = generator.uniform(0.5, 0.9), generator.uniform(0.1, 0.3)
    noise = generator.choice([0, 0.01, 0.05])
    losses = [
        round(2 - math.exp(-(((i / count - bottom) / width) ** 2)) + generator.gauss(0, noise), 3)
        for i in range(count)
    ]
    index, _ = fastai["valley"](range(count), losses, count)
    print(json.dumps({"index": int(index), "losses": losses}, separators=(",", ":")))
