"""The sampling rules of src/measure/sampling.cpp, with a GPU's pacing.

tests/python/test_in_step.py holds the two together.
"""

import math
import statistics
from collections.abc import Sequence

WINDOW_SECONDS = 0.012
REST_FACTOR = 3
LONGEST_REST_SECONDS = 0.4
ROW_BUDGET_SECONDS = 0.04
NOISE_FLOOR_PCT = 0.3
STUDENT_T_90 = (6.31, 2.92, 2.35, 2.13, 2.02, 1.94, 1.89, 1.86, 1.83, 1.81)


def t_90(degrees: int) -> float:
    return STUDENT_T_90[degrees - 1] if degrees <= len(STUDENT_T_90) else 1.645 + 1.6 / degrees


def calls_per_sample(call_seconds: float) -> int:
    return min(max(int(1e-3 / call_seconds + 0.5), 1), 256)


def samples_per_visit(sample_seconds: float) -> int:
    return min(max(int(WINDOW_SECONDS / sample_seconds), 1), 3)


def without_outliers(visits: Sequence[float]) -> list[float]:
    centre = statistics.median(visits)
    kept = sorted(visits, key=lambda visit: abs(visit - centre))
    limit = max(0.01 * centre, 7 * abs(kept[len(kept) // 2] - centre))
    for _ in range(len(kept) // 4):
        if abs(kept[-1] - centre) > limit:
            kept.pop()
    return kept


def noise_pct(visits: Sequence[float], floor_pct: float = NOISE_FLOOR_PCT) -> float:
    kept = without_outliers(visits)
    standard_error = 1.25 * statistics.stdev(kept) / math.sqrt(len(kept))
    rerun_interval = t_90(len(kept) - 1) * math.sqrt(2) * standard_error
    return math.hypot(50 * rerun_interval / statistics.median(kept), floor_pct)


def wants_visit(visits: Sequence[float], load_seconds: float) -> bool:
    if len(visits) < 3:
        return True
    if len(visits) >= 12 or load_seconds >= ROW_BUDGET_SECONDS:
        return False
    return len(without_outliers(visits)) < 4 or noise_pct(visits, 0) > NOISE_FLOOR_PCT
