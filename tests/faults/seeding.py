"""Choose the faults, and write them into a copy of the source, each behind its switch."""

import ast
import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache

from tests.faults.mutations import mutations_of
from tests.faults.named import NAMED

# Each area's files, and its number of random faults in each ten that are drawn.
AREAS = {
    "papers": (["papers/*/*.py", "papers/linalg.py", "topics/okm.py"], 5),
    "preprocessing": (["papers/vectorizer.py"], 2),
    "splits": (["experiments/protocols/splits.py", "analysis/sampling.py"], 1),
    "scores": (["analysis/scores.py"], 2),
}


@dataclass(frozen=True)
class Fault:
    area: str
    name: str
    file: str  # below the package's folder
    right: ast.AST  # a node of that file's tree
    wrong: ast.AST


class Source:
    """The package's files as syntax trees."""

    def __init__(self, package):
        self.package = package
        self.tree = cache(lambda file: ast.parse((package / file).read_bytes()))

    def named_faults(self):
        """Yield the faults of named.py. Raise LookupError if the source has lost an expression."""
        for area, faults in NAMED.items():
            for name, file, right, wrong in faults:
                wanted = ast.dump(_expression(right))
                places = [x for _, x in _working_nodes(self.tree(file)) if ast.dump(x) == wanted]
                if not places:
                    raise LookupError(f"{file} no longer has `{right}`: update named.py")
                yield Fault(area, name, file, places[0], _expression(wrong))

    def random_faults(self, tens, seed):
        """Yield `tens` times ten mutations, drawn evenly from all that each area allows.

        They are ranked by a hash of their names. So an edit of the source leaves most of the draw
        as it was, and a larger draw includes a smaller one.
        """

        def rank(fault):
            return hashlib.sha256(f"{seed} {fault.file} {fault.name}".encode()).digest()

        for area, (patterns, share) in AREAS.items():
            paths = sorted(path for pattern in patterns for path in self.package.glob(pattern))
            files = [path.relative_to(self.package).as_posix() for path in paths]
            possible = [fault for file in files for fault in self._mutations(area, file)]
            yield from sorted(possible, key=rank)[: tens * share]

    def _mutations(self, area, file):
        seen = Counter()
        for function, right in _working_nodes(self.tree(file)):
            for wrong in mutations_of(right):
                if ast.dump(wrong) == ast.dump(right):  # as when f(x, x) has its arguments swapped
                    continue
                name = f"{function}: {ast.unparse(right)} → {ast.unparse(wrong)}"
                seen[name] += 1
                if seen[name] > 1:
                    name += f" ({seen[name]})"
                yield Fault(area, name, file, right, wrong)

    def seeded(self, faults):
        """Return the new text of each file that has faults. Their numbers are their positions."""
        switches = _Switches(faults)
        texts = {}
        for file in {fault.file for fault in faults}:
            tree = switches.visit(self.tree(file))
            after_docstring = 1
            tree.body.insert(after_docstring, ast.parse("from tests.faults import switch").body[0])
            texts[file] = ast.unparse(ast.fix_missing_locations(tree))
        return texts


class _Switches(ast.NodeTransformer):
    """Replaces each right node with `wrong if switch.is_on(number) else right`."""

    def __init__(self, faults):
        self._at = defaultdict(list)
        for number, fault in enumerate(faults):
            # As text, since a wrong node shares its parts with the tree that is about to change.
            self._at[fault.right].append((number, ast.unparse(fault.wrong)))

    def visit(self, node):
        faults = self._at[node]
        node = self.generic_visit(node)
        for number, wrong in faults:
            is_on = _expression(f"switch.is_on({number})")
            if isinstance(node, ast.stmt):
                node = ast.If(is_on, ast.parse(wrong).body, [node])
            else:
                node = ast.IfExp(is_on, _expression(wrong), node)
        return node


def _working_nodes(node, function=None):
    """Yield the nodes in the bodies of functions, each with its function's name.

    Type annotations, error messages and scikit-learn's tags are left out, as they compute nothing.
    """
    if isinstance(node, ast.Raise | ast.JoinedStr):
        return
    if isinstance(node, ast.FunctionDef):
        for statement in node.body if node.name != "__sklearn_tags__" else []:
            yield from _working_nodes(statement, node.name)
        return
    if function:
        yield function, node
    for child in ast.iter_child_nodes(node):
        if child is not getattr(node, "annotation", None):
            yield from _working_nodes(child, function)


def _expression(text):
    return ast.parse(text, mode="eval").body
