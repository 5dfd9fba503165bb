import ast
import runpy
import shutil

import pytest

from portcast import code_digest
from portcast.code_digest import COMPANIONS, PACKAGE, CodeDigests, files_behind, meaning
from portcast.paths import BUNDLE


def scripts_behind(part):
    return {path.stem for path in (BUNDLE / "scripts").glob("*.py") if PACKAGE / part in files_behind(path)}


def test_the_law_is_behind_the_fits_and_the_advice_and_nothing_else():
    behind = scripts_behind("forecast/laws/gpu.py")
    assert {"speedup_suite", "speedup_validation", "advice_program", "advice_study"} <= behind
    assert not {"profile_benchmark", "advice_profile", "clocks_model", "parameters_space"} & behind


def test_the_plugin_is_behind_the_profiles_alone():
    behind = scripts_behind("profiler/gcc/plugin/plugin.cc")
    assert {"profile_benchmark", "profile_generated", "advice_profile"} <= behind
    assert not {"speedup_suite", "advice_program", "clocks_model"} & behind


def test_every_file_that_is_not_python_belongs_to_a_module():
    owned = {path for module in COMPANIONS for path in files_behind(PACKAGE / module)}
    others = {path for path in PACKAGE.rglob("*") if path.is_file()}
    assert not {path for path in others - owned if path.suffix not in (".py", ".pyc", ".typed")}


def test_every_rule_with_a_script_depends_on_the_code_behind_it():
    rules = "".join(path.read_text() for path in (BUNDLE / "workflow/rules").glob("*.smk"))
    with_outputs = rules.count('script=ROOT / "scripts/') - 1  # `promote` has none, and so always runs
    assert rules.count('code=code_of("scripts/') == with_outputs > 10


@pytest.mark.parametrize(
    ("old", "new", "same"), [("= 2", "= 3", False), ("# why", "# because", True), ("Words", "Others", True)]
)
def test_the_digest_follows_an_import_inside_a_function(tmp_path, old, new, same):
    """In a copy of the module, which takes the folder that it lies in for the package."""
    source, digests = '"""Words."""\nLIMIT = 2  # why\n', []
    package = tmp_path / "portcast"
    package.mkdir()
    (tmp_path / "script.py").write_text("def f():\n    from portcast.limits import LIMIT\n")
    for text in (source, source.replace(old, new)):
        (package / "limits.py").write_text(text)
        copy = runpy.run_path(shutil.copy(code_digest.__file__, package))
        digests.append(copy["CodeDigests"](tmp_path / "memo").of(tmp_path / "script.py"))
    assert (digests[0] == digests[1]) == same


def test_a_memo_spares_the_parsing_and_a_broken_one_is_replaced(tmp_path, monkeypatch):
    script, memo = tmp_path / "script.py", tmp_path / "memo"
    script.write_text("from portcast.files import write_file\n")
    memo.write_text('[["half')
    digest = CodeDigests(memo).of(script)
    assert CodeDigests(tmp_path / "no/such/folder").of(script) == digest
    monkeypatch.setattr(code_digest, "ast", None)
    assert CodeDigests(memo).of(script) == digest


def test_the_arithmetic_changes_with_a_coefficient_but_not_with_a_type_or_a_message():
    def arithmetic(text):
        return meaning(ast.parse(text), arithmetic_only=True)

    source = 'def f(x: int):\n    say(f"{x} is large")\n    return x * 2.0\n'
    assert arithmetic(source) == arithmetic('def f(x):\n    say(f"big {x}")\n    return (x *\n 2.00)')
    for old, new in (("2.0", "2.1"), ("*", "/"), ("return x", "return y")):
        assert arithmetic(source) != arithmetic(source.replace(old, new))
