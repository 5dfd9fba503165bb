"""Rules for the package's code that no linter has."""

import ast
from collections import Counter

from portcast.code_digest import PACKAGE
from portcast.paths import BUNDLE

MODULES = {path: ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}


def test_each_public_class_has_a_name_of_its_own():
    classes = (node for module in MODULES.values() for node in module.body if isinstance(node, ast.ClassDef))
    counts = Counter(node.name for node in classes if not node.name.startswith("_"))
    assert [name for name, count in counts.items() if count > 1] == []


def is_a_condition(node):
    is_test = isinstance(node, ast.Compare | ast.BoolOp) or isinstance(getattr(node, "op", None), ast.Not)
    name = ast.unparse(node.func if isinstance(node, ast.Call) else node).rpartition(".")[2].lstrip("_")
    return is_test or name in ("bool", "any", "all") or name.startswith(("is_", "has_", "may_"))


def test_no_list_or_text_is_multiplied_by_a_condition():
    """That evaluates its items also where the condition says that they do not exist."""
    found = [
        f"{path}:{node.lineno}"
        for path, module in MODULES.items()
        for node in ast.walk(module)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        if isinstance(node.left, ast.List | ast.Tuple | ast.JoinedStr) or ast.unparse(node.left)[0] in "'\""
        if is_a_condition(node.right)
    ]
    assert found == []


def test_the_workflow_calls_every_script_that_ships():
    rules = "".join(path.read_text() for path in (BUNDLE / "workflow/rules").iterdir())
    assert [
        path.name for path in (BUNDLE / "scripts").glob("*.*") if f"scripts/{path.name}" not in rules
    ] == []
