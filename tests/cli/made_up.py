"""Result files of made-up devices, whose right answers are known."""

import json
import random
from pathlib import Path

SIZES = [1024 * 4**step for step in range(8)]


def row(name, time, width=0.01, bytes=0, flops=0, **more):
    rates = {f"{key}_per_second": amount / time * 1e9 for key, amount in [("bytes", bytes), ("flops", flops)] if amount}
    interval = [time / (1 + width), time * (1 + width)]
    return {"name": name, "real_time": time, "host_time": time, "timer": "event", "interval": interval, **rates, **more}


def write(path, name, rows, unmeasured=(), type="cpu", driver="1", host="h", date="2027-01-01", **own):
    context = {
        "date": date,
        "host_name": host,
        "clgauge": {"format": 1, "complete": True, **own},
        "device": {"name": name, "driver": driver, "type": type},
    }
    document = {
        "context": context,
        "benchmarks": [{"time_unit": "ns", **row} for row in rows],
        "unmeasured": [{"name": name, "status": status, "reason": f"<i>{name}\nwhy"} for name, status in unmeasured],
    }
    Path(path).write_text(json.dumps(document, indent=1))
    return path


def model_rows(memory, link=None, start=0, launch=1000, kernel="mul", jitter=lambda: 1, width=0.01, pipelines=False):
    """`memory` and `link` are in GB/s; without a link, maps are free. `start` is in every kernel's event."""
    rows = [
        row("peak/global_read", 1e9 / memory * jitter(), width, bytes=1e9),
        row("peak/fp32", 1e8 / memory * jitter(), width, flops=1e9),
        row("dispatch/launch", launch * jitter(), width),
    ]
    for n in SIZES:
        time = (start + 12 * n / memory) * jitter()
        rows.append(row(f"kernel/{kernel}/plain/{n}", time, width, 12 * n, n, host_time=time + launch))
        for way in "write", "read":
            if link:
                rows.append(row(f"transfer/{way}/pinned/{n}", (500 + 4 * n / link) * jitter(), width, 4 * n))
            else:
                rows.append(row(f"transfer/{way}/mapped/{n}", 1, width, label="zero-copy"))
        if pipelines:
            best = time + launch + (1500 + 12 * n / link if link else 0)
            routes = [("pinned" if link else "mapped", best), ("write_read", 2 * best)]
            rows += [row(f"pipeline/{kernel}/{way}/{n}", whole, width, 12 * n, timer="host") for way, whole in routes]
    return rows


def device(path, name, memory, type="gpu", **context):
    return write(path, name, model_rows(memory, 50), type=type, **context)


def cluster(directory, count, slow_link=None, wrong=None, seed=0, noise=0.01):
    chance = random.Random(seed)
    Path(directory).mkdir()
    for node in range(count):
        link = 25 if node == slow_link else 50
        rows = model_rows(1000, link, jitter=lambda: chance.lognormvariate(0, noise), width=2.5 * noise)
        faults = [("kernel/mul/plain/1024", "wrong")] * (node == wrong)
        rows = [each for each in rows if (each["name"], "wrong") not in faults]
        write(f"{directory}/{node}.json", "Card", rows, faults, type="gpu", host=f"node{node}")
    return Path(directory)


def sysfs(files):
    """The environment in which these files, by their paths, are all that /sys has."""
    for name, value in files.items():
        Path("sys", name).parent.mkdir(parents=True, exist_ok=True)
        Path("sys", name).write_text(f"{value}\n")
    return {"CLGAUGE_SYSFS": Path("sys").resolve()}
