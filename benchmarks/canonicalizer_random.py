"""Compares eqsat with the canonicalizer on random TOSA programs, and has IREE run what eqsat made of them."""

import sys

import iree.compiler
import iree.runtime
import numpy as np
from canonicalizer import common_arguments, compare, report
from random_tosa import Function


def gives_numpys_results(function: Function, text: str) -> bool:
    compiled = iree.compiler.compile_str(text, target_backends=["vmvx"])
    results = iree.runtime.load_vm_flatbuffer(compiled, driver="local-sync")[function.name](*function.inputs.values())
    pairs = zip(results if isinstance(results, tuple | list) else [results], function.outputs, strict=True)
    return all(np.array_equal(result.to_host(), function.values[name]) for result, name in pairs)


def main() -> int:
    parser = common_arguments(__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--programs", type=int, default=20)
    parser.add_argument("--steps", type=int, default=14)
    options = parser.parse_args()
    rows, wrong = [], []
    for seed in range(options.first_seed, options.first_seed + options.programs):
        function = Function("f", seed, options.steps)
        rows.append(compare(f"seed {seed}", str(function), options.peer, options.numerics))
        if not gives_numpys_results(function, rows[-1].optimized):
            wrong.append(seed)
    report(rows, options.all)
    print(f"IREE's results differ from NumPy's for seeds {wrong}" if wrong else "IREE's results all equal NumPy's")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
