"""PyTorch's side of accelerated.py. Arguments: `plain` or `accelerated`, and the file to write.

All of one side is in one process, as loading transformers takes longer than most of the work.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from accelerate_cost import passed_on_us
from accelerate_loss import losses
from accelerate_steps import list_gemms, step_ms
from accelerated import JOBS, TWINS, job_file
from common import gather


def main(side: str, path: Path) -> None:
    parts: dict[str, Callable[[], object]] = {job: partial(step_ms, job) for job in JOBS}
    if side == "plain":
        parts |= {twin: partial(step_ms, twin) for twin in TWINS.values()}
        parts |= {"losses": losses, "padded_losses": partial(losses, padded=True)}
        # Last, in case the profiler leaves the process slower.
        for job in TWINS:
            parts[f"{job} GEMMs"] = partial(
                list_gemms, job, job_file(path.parent, job, "gemms.csv")
            )
    else:
        parts |= {"losses": losses, "losses_again": losses, "passed_on_us": passed_on_us}
    gather(path, parts)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
