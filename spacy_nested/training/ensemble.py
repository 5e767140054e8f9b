"""Join trained mention models into one that averages their confidences."""

from pathlib import Path
from typing import Any

from spacy_nested.errors import PipelineError
from spacy_nested.formats.files import atomic_output
from spacy_nested.loading import load_pipeline
from spacy_nested.mentions.ensemble import take_weights
from spacy_nested.messages import run_command


def write_ensemble(pipelines: list[str], output: Path, component: str = "nested_mentions") -> None:
    """Write the first of the PIPELINES to OUTPUT, with the mention models of them all."""
    loaded = list(map(load_pipeline, pipelines))
    for name, nlp in zip(pipelines, loaded, strict=True):
        if nlp.pipe_factories.get(component) != "nested_mentions":
            raise PipelineError(
                f"{name} has no component '{component}'. Name one with --component."
            )
    pipes: list[Any] = [nlp.get_pipe(component) for nlp in loaded]
    if len({pipe.labels for pipe in pipes}) > 1:
        listed = (
            f"{name} has {', '.join(pipe.labels)}"
            for name, pipe in zip(pipelines, pipes, strict=True)
        )
        raise PipelineError(f"The models need the same labels, in one order: {'; '.join(listed)}.")

    configs = [nlp.config.interpolate()["components"][component] for nlp in loaded]
    # A saved config sorts its sections by name.
    members = {f"member{number:03}": config["model"] for number, config in enumerate(configs)}
    settings = {**configs[0], "model": {"@architectures": "spacy_nested.Ensemble.v1", "*": members}}
    joined: Any = loaded[0].replace_pipe(component, settings.pop("factory"), config=settings)
    take_weights(joined.model, [pipe.model for pipe in pipes], len(pipes[0].labels))
    learned = [pipe.get_learned() for pipe in pipes]
    joined.set_learned(
        {
            "labels": learned[0]["labels"],
            "traits": set.intersection(*(set(each["traits"]) for each in learned)),
            "width": joined.model.get_dim("nI"),
            "model": joined.model.to_bytes(),
        }
    )
    joined.has_weights = True
    with atomic_output(output) as draft:
        loaded[0].to_disk(draft)


if __name__ == "__main__":
    run_command(write_ensemble)
