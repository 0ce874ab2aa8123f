import json

import pytest

from bot.programs.tools import run_tool
from checks.sensors.hit import CouldNotRun, Hit
from tests.bot.programs.installed import installed

pytestmark = pytest.mark.slow

ODD_NAMES = ["a b", "-dash", "[id]", "{a,b}*", "(x)", "@at", "größe 日本"]
ESLINT = """export default [
  {ignores: ["dist/"]},
  {rules: {"no-var": "error", "no-debugger": "error", eqeqeq: "warn", "eol-last": "error"}},
];"""
BAD_TS, GOOD_TS = 'export const n: number = "1";\n', "export const n = 1;\n"
TS_HIT = Hit(1, "Type 'string' is not assignable to type 'number'. (TS2322)")
BAD_PY = 'n: int = "1"\n'
TOOLS = {
    "eslint": ("linter", "node_modules/.bin", "a.js"),
    "tsc": ("type-check", "node_modules/.bin", "a.ts"),
    "ruff": ("linter", ".venv/bin", "a.py"),
    "mypy": ("type-check", ".venv/bin", "a.py"),
}


def tsconfig(options=None, **more):
    # The smallest library that compiles, for speed.
    quick = {"lib": ["es5"], "types": [], "skipLibCheck": True}
    return json.dumps({"compilerOptions": quick | (options or {}), **more})


@pytest.fixture
def sense(root, write):
    """Run the real tool on `paths`, and see that it leaves the repository as it was."""

    def contents():
        return {file: file.is_file() and file.read_bytes() for file in root.rglob("*")}

    def sense(tool, files, paths, installed_in=""):
        name, folder, _ = TOOLS[tool]
        write({f"{installed_in}{folder}/{tool}": installed(tool), **files})
        before = contents()
        readings = run_tool(name, root, paths, 120)
        assert contents() == before
        assert list(readings) == list(paths)
        return readings

    return sense


def cause(reading):
    assert isinstance(reading, CouldNotRun), reading
    return str(reading)


def test_eslint_reports_errors_with_fixes_and_passes_warnings_and_ignored_files(sense):
    sources = {
        "fix.js": '\ufeff// 😀\r\nf("😀"); var a = 1;\r\ndebugger;\r\n',
        "newline.js": "f();",
        "warning.js": "a == b;\n",
        "dist/built.js": "debugger;\n",
        "broken.js": "\nlet = = 1;\n",
    }
    found = sense(
        "eslint", {"eslint.config.mjs": ESLINT, "other.js": "debugger;", **sources}, sources
    )
    assert found["fix.js"] == [
        Hit(2, "Unexpected var, use let or const instead. (no-var)", 'f("😀"); let a = 1;'),
        Hit(3, "Unexpected 'debugger' statement. (no-debugger)"),
    ]
    assert [hit.suggestion for hit in found["newline.js"]] == [None]
    assert found["warning.js"] == found["dist/built.js"] == []
    assert [(hit.line, hit.message[:13]) for hit in found["broken.js"]] == [(2, "Parsing error")]


@pytest.mark.parametrize(
    ("tool", "configuration", "suffix", "text"),
    [
        ("eslint", {"web/eslint.config.mjs": ESLINT}, "js", "debugger;\n"),
        ("tsc", {"web/tsconfig.json": tsconfig(), "tsconfig.json": "{"}, "ts", BAD_TS),
        ("ruff", {"web/ruff.toml": 'lint.select = ["T201"]'}, "py", "print()\n"),
        ("mypy", {"web/mypy.ini": "[mypy]\nstrict = True"}, "py", "a: list = []\n"),
    ],
)
def test_a_package_uses_its_own_tool_and_configuration_whatever_its_files_are_called(
    sense, tool, configuration, suffix, text
):
    sources = {f"web/{name}.{suffix}": text for name in ODD_NAMES}
    decoy = {f"{TOOLS[tool][1]}/{tool}": "not a program"}
    found = sense(tool, configuration | decoy | sources, sources, installed_in="web/")
    assert [[hit.line for hit in hits] for hits in found.values()] == [[1]] * len(ODD_NAMES)


@pytest.mark.parametrize(
    ("tool", "configuration", "said"),
    [
        ("eslint", {}, "eslint.config"),
        ("eslint", {"eslint.config.mjs": "export default ["}, "SyntaxError"),
        ("tsc", {}, "no tsconfig.json"),
        ("tsc", {"tsconfig.json": tsconfig({"strikt": True})}, "strikt"),
        ("tsc", {"tsconfig.json": tsconfig(extends="./gone.json")}, "gone.json"),
        ("tsc", {"tsconfig.json": tsconfig({"types": ["absent"]})}, "absent"),
        ("ruff", {"ruff.toml": "strikt = true"}, "strikt"),
        ("mypy", {"pyproject.toml": "[tool.mypy"}, "Repair pyproject.toml"),
        ("mypy", {"mypy.ini": "[mypy]\nexclude = ("}, "exclude"),
        ("mypy", {"mypy.ini": "[mypy]\nstrikt = True\nplugins = absent"}, "strikt"),
    ],
)
def test_missing_or_broken_configuration_is_no_pass(sense, tool, configuration, said):
    path = TOOLS[tool][2]
    assert said in cause(sense(tool, {path: "", **configuration}, [path])[path])


def test_tsc_follows_references_and_reports_only_on_the_given_files(sense):
    files = {
        "tsconfig.json": json.dumps({"files": [], "references": [{"path": "tsconfig.app.json"}]}),
        "tsconfig.app.json": tsconfig({"composite": True}, include=["src"]),
        "src/bad.ts": BAD_TS,
        "src/good.ts": GOOD_TS,
        "src/other.ts": BAD_TS,
        "left-out.ts": BAD_TS,
    }
    found = sense("tsc", files, ["src/bad.ts", "src/good.ts", "left-out.ts"])
    assert found == {"src/bad.ts": [TS_HIT], "src/good.ts": [], "left-out.ts": []}


def test_tsc_asks_for_a_referenced_project_to_be_built(sense):
    files = {
        "lib/tsconfig.json": tsconfig({"composite": True}),
        "lib/n.ts": GOOD_TS,
        "app/tsconfig.json": tsconfig(references=[{"path": "../lib"}]),
        "app/a.ts": 'export {n} from "../lib/n";\n',
    }
    assert "tsc --build" in cause(sense("tsc", files, ["app/a.ts"])["app/a.ts"])


@pytest.mark.parametrize(
    ("tool", "suffix", "text"), [("tsc", "ts", BAD_TS), ("mypy", "py", BAD_PY)]
)
def test_a_syntax_error_elsewhere_does_not_pass_a_file_with_wrong_types(sense, tool, suffix, text):
    sources = {f"typed.{suffix}": text, f"broken.{suffix}": "x = = 1\n"}
    typed, broken = sense(tool, {"tsconfig.json": tsconfig(), **sources}, sources).values()
    assert f"broken.{suffix}" in cause(typed)
    assert broken[0].line == 1


def test_ruff_suggests_safe_fixes_of_one_line_and_applies_none(sense):
    configuration = 'fix = true\nexclude = ["gen"]\nlint.select = ["F401", "F541", "E711"]'
    sources = {
        "a.py": '\ufeffx = "😀", f"a"\r\nimport os\r\nx == None\r\n',
        "gen/b.py": "import os\n",
    }
    found = sense("ruff", {"ruff.toml": configuration, **sources}, sources)
    assert [(hit.line, hit.message[-6:], hit.suggestion) for hit in found["a.py"]] == [
        (1, "(F541)", 'x = "😀", "a"'),
        (2, "(F401)", None),
        (3, "(E711)", None),
    ]
    assert found["gen/b.py"] == []


@pytest.mark.parametrize(
    ("tool", "configuration"),
    [
        ("ruff", {"ruff.toml": 'exclude = ["gen"]'}),
        ("mypy", {"setup.cfg": "[mypy]\nexclude = gen/$"}),
    ],
)
def test_a_change_to_excluded_files_alone_passes(sense, tool, configuration):
    assert sense(tool, {"gen/a.py": "= =", **configuration}, ["gen/a.py"]) == {"gen/a.py": []}


def test_mypy_keeps_to_the_configured_files_and_passes_notes(sense):
    configuration = '[tool.mypy]\nfiles = ["src"]\npretty = true\nshow_error_end = true'
    sources = {"src/a.py": BAD_PY, "src/note.py": "reveal_type(1)\n", "tests/t.py": BAD_PY}
    files = {"pyproject.toml": configuration, "src/other.py": BAD_PY, **sources}
    found = sense("mypy", files, sources)
    (hit,) = found["src/a.py"]
    assert (hit.line, hit.message[:18], hit.message[-12:]) == (
        1,
        "Incompatible types",
        "[assignment]",
    )
    assert found["src/note.py"] == found["tests/t.py"] == []


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("script", ["kill -9 $$", "echo nonsense; exit 1", "exit 1"])
def test_a_crash_or_nonsense_is_no_pass(root, write, tool, script):
    name, folder, path = TOOLS[tool]
    write({f"{folder}/{tool}": f"#!/bin/sh\n{script}", path: "", "tsconfig.json": "{}"})
    (root / folder / tool).chmod(0o755)
    assert cause(run_tool(name, root, [path], 60)[path]).startswith(tool)


def test_each_file_has_its_own_outcome(root, write, monkeypatch):
    write({"bin/ruff": installed("ruff"), "a.py": "a = undefined\n", "a.js": "", "a.go": ""})
    monkeypatch.setenv("PATH", str(root / "bin"))
    found = run_tool("linter", root, ["a.py", "a.js", "a.go", "gone.py"], 60)
    assert found["a.py"] == [Hit(1, "Undefined name `undefined` (F821)")]
    assert "Found no eslint" in cause(found["a.js"])
    assert "reads only" in cause(found["a.go"])
    assert "not in the working tree" in cause(found["gone.py"])
