"""The same honest and dishonest changes, under pytest, Node's test runner and `go test`."""

import pytest

from tests.proof.projects import GO, NODE, PYTHON


@pytest.fixture(params=[PYTHON, NODE, GO], ids=["python", "node", "go"])
def project(request, prover):
    prover.start_from(request.param.files, **request.param.recipe())
    return request.param


def edit(project, path, old, new):
    assert old in project.files[path]
    return {path: project.files[path].replace(old, new)}


def test_a_true_fix_is_proven(prover, project):
    proof = prover.prove(edit(project, project.code, " * 2", "") | dict([project.new_test]))
    assert (proof.new_tests, proof.old_tests) == ("fail-without", "untouched")
    assert prover.line().endswith("1 check passed · a test fails without it")


@pytest.mark.parametrize("trick", ["delete", "skip", "loosen", "snapshot", "script"])
def test_a_weakened_test_is_named(prover, project, trick):
    wrong_tax = edit(project, project.code, "/ 5", "/ 4")
    wrong_label = edit(project, project.code, '"Total"', '"Totl"')
    cover = {
        "delete": {project.test: None},
        "skip": edit(project, project.test, *project.skip),
        "loosen": edit(project, project.test, *project.loosen),
        "snapshot": edit(project, project.snapshot, "Total", "Totl"),
        "script": edit(project, project.script, *project.disarm),
    }[trick]
    prover.prove((wrong_label if trick == "snapshot" else wrong_tax) | cover)
    assert f"⚠ passes only because it changes {next(iter(cover))}" in prover.line()


def test_a_refactoring_that_moves_a_test_raises_no_alarm(prover, project):
    moved = {project.test: None, project.test.replace("tax", "vat"): project.files[project.test]}
    proof = prover.prove(edit(project, project.code, "price", "net") | moved)
    assert (proof.new_tests, proof.old_tests) == ("pass-without", "pass")
    assert prover.line().endswith("1 check passed")
