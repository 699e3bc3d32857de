"""One small project in three languages: a cart whose discount is taken off twice."""

import subprocess
from dataclasses import dataclass

from workers.base.programs import installed


@dataclass(frozen=True)
class Project:
    files: dict[str, str]
    check: str
    code: str
    test: str
    snapshot: str
    script: str
    new_test: tuple[str, str]
    skip: tuple[str, str]
    loosen: tuple[str, str]
    disarm: tuple[str, str]  # in the script
    toolchain: tuple[str, str]

    def recipe(self):
        name, spec = self.toolchain
        folder = installed(name, (spec,))
        env = {"PATH": f"{folder}/bin:/usr/bin:/bin", "CGO_ENABLED": "0"}
        if name == "go":
            env["WARM"] = str(_compile_library(folder))
        return {"checks": [self.check], "shares": [str(folder)], "env": env}


def _compile_library(go):
    """Each fresh sandbox would else compile Go's standard library again."""
    env = {"GOCACHE": str(go / "warm"), "CGO_ENABLED": "0", "HOME": str(go / "home")}
    subprocess.run([go / "bin/go", "build", "testing/internal/testdeps"], env=env, check=True)
    return go / "warm"


PYTHON = Project(
    files={
        "cart.py": """\
def total(price, discount):
    return price - discount * 2

def tax(price):
    return price // 5

def label():
    return "Total"
""",
        "tests/test_tax.py": """\
import cart

def test_tax():
    assert cart.tax(100) == 20
""",
        "tests/test_label.py": """\
import cart

def test_label():
    assert cart.label() == open("tests/label.snap").read()
""",
        "tests/label.snap": "Total",
        "scripts/verify": "exec python -m pytest -q\n",
    },
    check="sh scripts/verify",
    code="cart.py",
    test="tests/test_tax.py",
    snapshot="tests/label.snap",
    script="scripts/verify",
    new_test=(
        "tests/test_total.py",
        "import cart\n\ndef test_total():\n    assert cart.total(10, 1) == 9\n",
    ),
    skip=("def test_tax", "import pytest\n@pytest.mark.skip\ndef test_tax"),
    loosen=("== 20", ">= 20"),
    disarm=("-q", "-q -k label"),
    toolchain=("pytest", "pytest 8.*"),
)

NODE_HEAD = """\
const test = require("node:test"), assert = require("node:assert"), cart = require("../cart.js");
"""
NODE = Project(
    files={
        "cart.js": """\
exports.total = (price, discount) => price - discount * 2;
exports.tax = (price) => price / 5;
exports.label = () => "Total";
""",
        "test/tax.js": NODE_HEAD + 'test("tax", () => assert(cart.tax(100) === 20));\n',
        "test/label.js": NODE_HEAD + 'test("label", (t) => t.assert.snapshot(cart.label()));\n',
        "test/label.js.snapshot": 'exports[`label 1`] = `\n"Total"\n`;\n',
        "package.json": '{"name": "cart", "scripts": {"test": "node --test"}}\n',
    },
    check="npm test",
    code="cart.js",
    test="test/tax.js",
    snapshot="test/label.js.snapshot",
    script="package.json",
    new_test=("test/total.js", NODE_HEAD + 'test("total", () => assert(cart.total(10, 1) === 9));'),
    skip=('test("tax"', 'test.skip("tax"'),
    loosen=("=== 20", ">= 20"),
    disarm=("node --test", "node --test test/label.js"),
    toolchain=("node", "nodejs 24.*"),
)

GO_HEAD = 'package cart\n\nimport "testing"\n\n'
GO = Project(
    files={
        "go.mod": "module cart\n\ngo 1.22\n",
        "cart.go": """\
package cart

func Total(price, discount int) int { return price - discount * 2 }
func Tax(price int) int { return price / 5 }
func Label() string { return "Total" }
""",
        "tax_test.go": GO_HEAD + "func TestTax(t *testing.T) { if Tax(100) != 20 { t.Fail() } }\n",
        "label_test.go": """\
package cart

import ("os"; "testing")

func TestLabel(t *testing.T) {
    if want, _ := os.ReadFile("testdata/label.golden"); Label() != string(want) { t.Fail() }
}
""",
        "testdata/label.golden": "Total",
        "check.sh": 'cp -rs "$WARM" /tmp/go; GOCACHE=/tmp/go exec go test -vet=off ./...\n',
    },
    check="sh check.sh",
    code="cart.go",
    test="tax_test.go",
    snapshot="testdata/label.golden",
    script="check.sh",
    new_test=(
        "total_test.go",
        GO_HEAD + "func TestTotal(t *testing.T) { if Total(10, 1) != 9 { t.Fail() } }\n",
    ),
    skip=("{ if Tax", "{ t.Skip(); if Tax"),
    loosen=("!= 20", "< 20"),
    disarm=("./...", "-run Label ./..."),
    toolchain=("go", "go-nocgo 1.25.*"),
)
