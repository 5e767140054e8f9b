"""Lets a saved pipeline make its own optimizer, for `resume_training` and `initialize`."""

from collections.abc import Callable

from spacy.language import Language


def create_settle_optimizer() -> Callable[[Language], Language]:
    """spaCy reads [training.optimizer] alone there, and so fails on `${training.max_steps}`."""

    def settle(nlp: Language) -> Language:
        nlp.config["training"]["optimizer"] = nlp.config.interpolate()["training"]["optimizer"]
        return nlp

    return settle
