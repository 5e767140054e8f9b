import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import spacy_nested

PACKAGE = Path(spacy_nested.__file__).parent
# A part may import from itself and from the rows below its own.
LAYERS = [
    {"__main__"},
    {"cli", "spark"},
    {"extraction"},
    {"render", "training"},
    {"index"},
    {"mentions", "appositions", "coreference", "claims"},
    {"loading", "mention_reader"},
    {"model_cache"},
    {"scoring", "formats", "encoders"},
    {"annotations", "hypergraph"},
    {"english"},
    {"trainable", "messages", "tokenizing"},
    {"bundled", "minimizing", "threads"},
    {"arrays", "errors"},
]
HEAVY = {"build", "inflect", "networkx", "nltk", "onnxruntime", "pandas", "pyspark", "transformers"}


def files_of(part):
    return [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]


def imports_in(file):
    """The dotted names that a file imports anywhere, also inside functions."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def imports_of(part):
    return (name for file in files_of(part) for name in imports_in(file))


def module_of(file):
    return ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


def test_no_module_is_in_an_import_cycle():
    files = {module_of(file): file for file in PACKAGE.rglob("*.py")}
    graph = {}
    for module, file in files.items():
        # `from a.b import c` imports the module a.b.c if there is one, and else a.b.
        names = (name if name in files else name.rpartition(".")[0] for name in imports_in(file))
        graph[module] = set(names) & files.keys()
    assert "spacy_nested.annotations.records" in graph["spacy_nested.annotations.claims"]
    # A CycleError lists the modules of the cycle.
    TopologicalSorter(graph).prepare()


def test_every_part_of_the_package_has_a_layer():
    parts = {file.relative_to(PACKAGE).with_suffix("").parts[0] for file in PACKAGE.rglob("*.py")}
    assert parts - {"__init__"} <= set().union(*LAYERS)


@pytest.mark.parametrize(
    ("part", "row"), [(part, row) for row, layer in enumerate(LAYERS) for part in sorted(layer)]
)
def test_imports_point_one_way(part, row):
    allowed = {part, "__version__"}.union(*LAYERS[row + 1 :])
    used = {name.split(".")[1] for name in imports_of(part) if name.startswith("spacy_nested.")}
    assert used <= allowed


def test_the_hypergraph_knows_nothing_of_spacy():
    assert "spacy" not in {name.split(".")[0] for name in imports_of("hypergraph")}


def test_mentions_are_decoded_and_selected_without_torch():
    waiting, used = {"mentions/decoding", "mentions/assembly", "mentions/selection"}, set()
    while waiting:
        names = set(imports_of(waiting.pop())) - used
        used |= names
        waiting |= {"/".join(name.split(".")[1:-1]) for name in names if "spacy_nested." in name}
        waiting.discard("")
    assert "spacy_nested.hypergraph.crossing.uncrossed" in used
    assert "torch" not in {name.split(".")[0] for name in used}


def test_what_spacy_imports_into_every_pipeline_is_light_and_changes_nothing():
    script = f"""
import sys
from importlib.metadata import distribution
from pathlib import Path
from spacy.tokens import Doc, Span

opened = []
sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
before = set(sys.modules)
for entry_point in distribution("spacy-nested").entry_points.select(group="spacy_factories"):
    entry_point.load()
print(sorted((set(sys.modules) - before) & {HEAVY!r}))
ours = [Path(file) for file in opened if file.startswith({str(PACKAGE)!r})]
print([file for file in ours if file.suffix != ".py" and file.parent.name != "__pycache__"])
print(Span.has_extension("head"), Doc.has_extension("appositions"))
print(sys.modules["spacy.tokens.doc"].Retokenizer.__name__)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.splitlines() == ["[]", "[]", "False False", "Retokenizer"], result.stderr
