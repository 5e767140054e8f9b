"""What the recipes of `init` score: on all of GENIA, on few documents, and over several rounds.

python -m benchmarks.loop --corpora corpus --runs runs/loop --encoder intfloat/e5-small-v2

`--corpora` holds genia/, litbank/ and gum/. Each result is printed, and added to results.jsonl in
`--runs`, as soon as it is known. Of variants that differ in rate or steps, choose by `dev`.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import replace
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from benchmarks.loop import experiments
from benchmarks.loop.experiments import Bench, Experiment, accuracy, one_label, rounds, run
from benchmarks.loop.fitting import Variant

# The share of `--seconds` by which the models on all of GENIA, and then all others, are trained.
FULL_SHARE, OTHER_SHARE = 0.68, 0.88
ROUNDS, RANDOM_SIZES, SEEDS = (25, 50, 100), (50, 100), (0, 1)


def on_all_of_genia(variants: dict[str, Variant], device: str) -> dict[str, Experiment]:
    chosen = {"scratch": replace(variants["scratch"], device=device)}
    for name, rates in (("encoder", (0.5, 1, 2)), ("accurate", (1,))):
        if name in variants:
            chosen |= {f"{name}-rate{rate}": replace(variants[name], rate=rate) for rate in rates}
    return {
        f"genia-{title}": partial(
            accuracy, corpus="genia", size=None, variant=variant, name=f"genia-{title}"
        )
        for title, variant in chosen.items()
    }


def from_those(trained: list[str], device: str) -> dict[str, Experiment]:
    """Ensembles as `init --ensemble` makes them, in which every other member is small."""
    large = [name for name in trained if "encoder" in name]
    small = [name for name in trained if "scratch" in name]
    groups = {f"{name}+small": [name, *small] for name in large if small}
    if len(large) > 1:
        groups["genia-two-encoders+small"] = [*large[:2], *small]
    return {
        **{f"{name}-int8": partial(experiments.export, name=name) for name in large},
        **{
            name: partial(experiments.ensemble, members=members, device=device)
            for name, members in groups.items()
        },
    }


def on_few_documents(variants: dict[str, Variant]) -> dict[str, Experiment]:
    tried = dict(variants)
    # Starting from nothing takes longer to level off.
    tried["scratch-long"] = replace(variants["scratch"], length=3)
    for name in filter(variants.__contains__, ("accurate", "fast")):
        tried |= {f"{name}-rate{x}": replace(variants[name], rate=x) for x in (0.5, 2)}
        tried[f"{name}-long"] = replace(variants[name], length=3)
    return {
        f"{corpus}{size}-{name}": partial(accuracy, corpus=corpus, size=size, variant=each, name="")
        for name, each in reversed(tried.items())
        for corpus, size in (("genia", 100), ("litbank", 10))
    }


def with_one_label(variants: dict[str, Variant]) -> dict[str, Experiment]:
    cases = [(name, True) for name in ("accurate", "fast") if name in variants] + [("fast", False)]
    return {
        f"label-{label}-{name}-{'partial' if is_partial else 'whole'}": partial(
            one_label,
            corpus=corpus,
            size=size,
            label=label,
            variant=variants[name],
            is_partial=is_partial,
        )
        for name, is_partial in cases
        for corpus, size, label in (("genia", 100, "protein"), ("litbank", 10, "FAC"))
        if is_partial or corpus == "genia"
    }


def over_rounds(variant: Variant, by_uncertainty: bool) -> dict[str, Experiment]:
    """Random choice needs no earlier model, so each of its sizes runs alone."""
    plans = [ROUNDS] if by_uncertainty else [(size,) for size in RANDOM_SIZES]
    return {
        f"{'uncertainty' if by_uncertainty else 'random'}{sizes[-1]}-seed{seed}": partial(
            rounds, sizes=sizes, seed=seed, variant=variant, by_uncertainty=by_uncertainty
        )
        for sizes in plans
        for seed in SEEDS
    }


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True)
    parser.add_argument("--runs", type=Path, required=True)
    parser.add_argument("--encoder", default="", help="for `init --encoder`")
    parser.add_argument("--frozen", nargs="+", help="for `init --frozen-encoder`")
    parser.add_argument("--accurate", default="accurate", help="a pipeline, or '' for none")
    parser.add_argument("--fast", default="fast")
    parser.add_argument("--device", default="cpu", help="torch's name for where encoders run")
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument(
        "--seconds", type=float, default=1e9, help="shorten training to end by then"
    )
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns of experiments' names")
    parser.add_argument("--steps", type=int, default=0, help="for a trial: steps for each model")
    parser.add_argument("--limit", type=int, help="for a trial: documents from each split")
    return parser.parse_args()


def main() -> None:
    options, now = parse_options(), time.time()
    options.runs.mkdir(parents=True, exist_ok=True)
    plain = Variant(steps=options.steps)
    variants = {"scratch": plain, "fast": replace(plain, start=options.fast)}
    if options.encoder:
        variants["encoder"] = replace(plain, encoder=options.encoder, device=options.device)
    if options.frozen:
        variants["frozen"] = replace(plain, frozen=tuple(options.frozen))
    if options.accurate:
        variants["accurate"] = replace(plain, start=options.accurate, device=options.device)
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(options.processes, mp_context=spawn) as pool:

        def submit(wanted: dict[str, Experiment], share: float) -> dict:
            bench = Bench(
                options.corpora, options.runs, options.limit, now + share * options.seconds
            )
            return {
                name: pool.submit(run, name, experiment, bench)
                for name, experiment in wanted.items()
                if any(fnmatch(name, pattern) for pattern in options.only)
            }

        full = submit(on_all_of_genia(variants, options.device), FULL_SHARE)
        # The longest go first.
        others = over_rounds(variants["fast"], True) | on_few_documents(variants)
        others |= with_one_label(variants) | over_rounds(variants["fast"], False)
        if options.encoder:
            export = partial(experiments.fit_and_export, size=100, variant=variants["encoder"])
            others["genia100-encoder-int8"] = export
        runs = full | submit(others, OTHER_SHARE)
        wait(full.values())
        trained = [name for name, outcome in full.items() if outcome.result()]
        runs |= submit(from_those(trained, options.device), 1)
    if failed := [name for name, outcome in runs.items() if not outcome.result()]:
        raise SystemExit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
