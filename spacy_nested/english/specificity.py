"""The specificity scale of Radford and Curran, which orders the members of an apposition."""

from enum import IntEnum

from spacy.tokens import Span, Token

ROLE_WORDS = frozenset(
    """
    administrator admiral adviser advisor ambassador analyst archbishop assistant attorney baron
    baroness bishop captain cardinal ceo cfo chair chairman chairperson chairwoman chancellor chief
    coach colonel commander commissioner congressman congresswoman consul coordinator councillor
    councilor counsel count countess cto curator dean delegate deputy director duchess duke earl
    editor emperor empress engineer envoy executive fellow founder general governor head inspector
    judge justice king laureate leader lecturer librarian lieutenant manager marquess marshal mayor
    member minister mp officer patriarch pope premier president prince princess principal professor
    prosecutor provost queen rector representative researcher scientist secretary senator sergeant
    sheriff speaker spokesman spokesperson spokeswoman sultan superintendent treasurer tsar viceroy
    """.split()  # noqa: SIM905
)
_PRONOUNS = frozenset(
    """
    i me you he him she her it we us they them my your his its our their myself yourself himself
    herself itself ourselves yourselves themselves thou thee
    """.split()  # noqa: SIM905
)
_POSSESSIVE_MARKS = frozenset({"'s", "’s"})
_DEFINITE = frozenset("the this that these those my your his her its our their thy".split())  # noqa: SIM905
_INDEFINITE = frozenset({"a", "an", "another", "some", "any", "one"})


class Specificity(IntEnum):
    """The more specific member of an apposition is its HEAD."""

    OTHER = 0
    INDEFINITE = 1
    DEFINITE = 2
    PRONOUN = 3
    NAME = 4


def specificity(phrase: Span, kind: str | None = None) -> Specificity:
    """Rank an English noun phrase. Without its mention `kind`, tags decide, or else spelling."""
    root = phrase.root
    kind = kind or _guess_kind(phrase, root)
    if kind == "pronoun":
        return Specificity.PRONOUN
    if kind == "name":
        return Specificity.DEFINITE if _is_job_title(phrase, root) else Specificity.NAME
    first = next((token for token in phrase if not token.is_punct), root)
    if first.lower_ in _INDEFINITE:
        return Specificity.INDEFINITE
    before_root = phrase[: root.i - phrase.start] if root.has_dep() else phrase
    if first.lower_ in _DEFINITE or any(
        token.tag_ == "POS" or token.lower_ in _POSSESSIVE_MARKS for token in before_root
    ):
        return Specificity.DEFINITE
    return Specificity.OTHER


def _guess_kind(phrase: Span, root: Token) -> str | None:
    if root.pos_ == "PRON" or (len(phrase) == 1 and root.lower_ in _PRONOUNS):
        return "pronoun"
    if root.tag_ or root.pos_:
        is_name = root.pos_ == "PROPN" or root.tag_.startswith("NNP")
    else:
        is_name = phrase[0].text[0].isupper() and phrase[-1].text[0].isupper()
    return "name" if is_name else None


def _is_job_title(phrase: Span, root: Token) -> bool:
    """Treebanks tag "the Prime Minister" as a proper noun, though it names nobody."""
    if not root.has_dep() or ROLE_WORDS.isdisjoint({root.lower_, root.lower_.removesuffix("s")}):
        return False
    # In "President Obama" the title may be the root, with the name attached as `flat`.
    return not any(child.dep_.startswith("flat") and child.i < phrase.end for child in root.rights)
