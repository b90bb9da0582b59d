"""How the time of `verify grid` grows with the number of scales. Each figure is a ratio of processor times in this run.

python benchmarks/grids.py
"""

import time

from verify.audits.grid import cover, rounded_powers

COSTS = {"a monotone term": "m^2", "a term that is not monotone": "2 + sin(m)", "a Python function": lambda m: m * m}


def seconds(scales: int, cost: object) -> float:
    started = time.process_time()
    cover(scales, rounded_powers(scales, 2), cost)
    return time.process_time() - started


if __name__ == "__main__":
    seconds(10, "m")  # builds the parser
    for name, cost in COSTS.items():
        print(
            f"{name}: a million scales take {seconds(10**6, cost) / seconds(10**5, cost):.1f} times as long as 100,000"
        )
