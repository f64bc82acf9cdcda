"""Measures eqsat's speed against other tools, in one run. See docs/performance.md."""

import argparse
import importlib.util
import math
import os
import re
import runpy
import statistics
import sys
import tempfile
from pathlib import Path

import awkward
from measuring import CANONICALIZER, EQSAT, run, side_by_side, timed
from random_tosa import Function

import eqsat

HERE = Path(__file__).parent


def pallas_kernels():
    for suite in ("kernels.py", "production.py"):
        yield from runpy.run_path(str(HERE / "tpu" / suite))["KERNELS"].items()


def time_to_optimize(texts):
    return timed(lambda: [eqsat.optimize(text, "tpu-v5e").mlir for text in texts])[0]


def kernels_alone(repeats):
    from mosaic import modules_of

    seconds = {}
    for name, kernel in pallas_kernels():
        texts = modules_of(kernel)
        _warm_up, *runs = (time_to_optimize(texts) for _ in range(repeats + 1))
        seconds[name] = statistics.median(runs)
        print(f"  {name}: {seconds[name]:.3f} s", flush=True)
    worst = max(seconds, key=seconds.get)
    print(f"median {statistics.median(seconds.values()):.3f} s; worst {seconds[worst]:.3f} s ({worst})")
    print("not run: the TPU compiler's own time, and the ratio to it. They need libtpu.")


def kernels(options, _):
    sys.path.insert(0, str(HERE / "tpu"))
    if not importlib.util.find_spec("libtpu"):
        return kernels_alone(options.repeats)
    import bundles
    import jax
    from jax.experimental import topologies

    del os.environ["LIBTPU_INIT_ARGS"]  # writing its reports would slow the compiler, and flatter us
    device = topologies.get_topology_desc(bundles.TOPOLOGIES["v5e"], "tpu").devices[0]
    sharding = jax.sharding.make_single_device_sharding(device)

    def both_times(kernel):
        texts = []
        jax.clear_caches()
        arguments = [jax.ShapeDtypeStruct(shape, dtype, sharding=sharding) for shape, dtype in kernel.shapes]
        mesh = jax.sharding.Mesh([device], ("chip",)).abstract_mesh
        with (
            bundles.mosaic_passed_through(lambda text: texts.append(text) or text),
            jax.sharding.use_abstract_mesh(mesh),
        ):
            lowered = jax.jit(kernel.function).lower(*arguments)
        return time_to_optimize(texts), timed(lowered.compile)[0]

    ratios = {}
    for name, kernel in pallas_kernels():
        _warm_up, *runs = (both_times(kernel) for _ in range(options.repeats + 1))
        mine, theirs = map(statistics.median, zip(*runs, strict=True))
        ratios[name] = mine / theirs
        print(f"  {name}: {mine:.3f} s against {theirs:.3f} s, {ratios[name]:.2f}x", flush=True)
    worst = max(ratios, key=ratios.get)
    print(f"median {statistics.median(ratios.values()):.2f}x the TPU compiler; worst {ratios[worst]:.2f}x ({worst})")


def compare(path, peer, name, repeats):
    ours, theirs = side_by_side([[*EQSAT, path], peer], repeats)
    ratio = ours.seconds / theirs.seconds
    print(f"{ours.seconds:.2f} s and {ours.megabytes:.0f} MB; {name} {theirs.seconds:.2f} s; {ratio:.1f}x")


def generated(folder, steps):
    path = folder / f"random-{steps}.mlir"
    path.write_text(str(Function("f", 1, steps)))
    return path


def generated_ops(folder, ops):
    """The generator makes about 2.7 ops a step, counting the constants that hold shapes."""
    return generated(folder, round(ops * 3000 / len(Function("f", 1, 3000).lines)))


def startup(options, folder):
    path = folder / "ten.mlir"
    texts = (str(Function("f", seed, 4)) for seed in range(1000))
    path.write_text(next(text for text in texts if text.count("= tosa.") == 10))
    compare(path, [sys.executable, "-c", "import egglog"], "importing egglog", 3 * options.repeats)


def model(options, _):
    if options.model:
        compare(options.model, [*CANONICALIZER, options.model], "the canonicalizer", options.repeats)
    else:
        print("skipped: needs --model")


def large(options, folder):
    for path in (generated(folder, 3000), generated_ops(folder, 12_000)):
        print(f"{path.stem.removeprefix('random-')} steps, {path.read_text().count('= tosa.'):,} ops", end=": ")
        compare(path, [*CANONICALIZER, path], "the canonicalizer", options.repeats)


def scaling(_, folder):
    previous = None
    for ops in (1200, 12_000, 120_000):
        path = generated_ops(folder, ops)
        measured = run([*EQSAT, path, "-o", folder / "out.mlir"])
        before, after = (elements(each) for each in (path, folder / "out.mlir"))
        line = f"{path.read_text().count('= tosa.'):,} ops: {measured.seconds:.1f} s, {measured.megabytes:.0f} MB"
        line += f", gain {before / after:.3f}"
        if previous:
            line += f"; {measured.seconds / previous.seconds:.1f}x the time"
            line += f", {measured.megabytes / previous.megabytes:.1f}x the memory"
        print(line, flush=True)
        previous = measured


def elements(path):
    """Written by the ops of a generated program."""
    shapes = re.findall(r"= tosa\.(?!reshape|const)\w+ .* -> tensor<([\dx]+)xi32>", path.read_text())
    return sum(math.prod(map(int, shape.split("x"))) for shape in shapes)


def shapes(_, folder):
    for make in awkward.ACCEPTED + awkward.REFUSED:
        path = folder / f"{make.__name__}.mlir"
        path.write_text(make())
        seconds, megabytes = (20, 2000) if make in awkward.REFUSED else (600, 4000)
        measured = run([*EQSAT, path], seconds, megabytes)
        verdict = (
            f"exit {measured.status}: {measured.stderr.replace(f'{folder}/', '')[:200].strip()}"
            if measured.status
            else "ok"
        )
        size = path.stat().st_size / 1e6
        print(
            f"{make.__name__}: {size:.2f} MB of text, {measured.seconds:.1f} s, {measured.megabytes:.0f} MB, {verdict}",
            flush=True,
        )
        path.unlink()


def extraction(options, _):
    if options.gym:
        import gym

        gym.compare(options.gym, options.per_family)
    else:
        print("skipped: needs --gym")


def main():
    sections = {each.__name__: each for each in (startup, model, large, scaling, shapes, extraction, kernels)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    parser.add_argument("--model", type=Path, help="a large TOSA model")
    parser.add_argument("--gym", type=Path, help="extraction-gym's data folder")
    parser.add_argument("--per-family", type=int, default=4, help="how many of its graphs to take from each family")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.only:
            print(f"== {name}", flush=True)
            sections[name](options, Path(folder))


if __name__ == "__main__":
    main()
