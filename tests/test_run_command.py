"""`pyir-run`: its arguments, its output and its errors."""

import sys

import pytest

pytest.importorskip("ml_dtypes")

import numpy as np

from pyir.tools import run


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs the identity function of a type, and gives the exit status and all that was printed."""
    monkeypatch.chdir(tmp_path)

    def call(type, *flags):
        text = f"func.func @same(%x: {type}) -> {type} {{ return %x : {type} }}"
        (tmp_path / "in.mlir").write_text(text)
        monkeypatch.setattr(sys, "argv", ["pyir-run", "in.mlir", *flags])
        return run.main(), "".join(capsys.readouterr())

    return call


@pytest.mark.parametrize(
    ("type", "given", "printed"),
    [
        ("i1", "true", "true"),
        ("i8", "255", "-1"),
        ("i128", str(2**100), str(2**100)),
        ("f32", "0.1", "0.1"),
        ("f32", "-inf", "-inf"),
        ("f16", "0x3C00", "1.0"),
        ("f128", "0.5", "5.000000e-01"),
        ("complex<f32>", "(1, -2)", "(1.0, -2.0)"),
        ("tensor<2xbf16>", "dense<1.5> : tensor<2xbf16>", "[1.5, 1.5]"),
        ("!record.struct<a: i8, xs: tensor<2xf32>>", "(1, [2, 3])", "(1, [2.0, 3.0])"),
        ("!record.struct<a: i8, z: complex<f32>>", "{z = (1, 2), a = 3}", "(3, (1.0, 2.0))"),
        ("!record.union<a: i8, b: i16>", "{b = 258}", "<02 01>"),
        ("tensor<?x!record.struct<a: i8, b: f64>>", "[(1, 2), (3, 4)]", "[(1, 2.0), (3, 4.0)]"),
        ("tensor<?x2xi3>", "[[1, poison]]", "[[1, poison]]"),
    ],
)
def test_literals(command, type, given, printed):
    assert command(type, "--arg", given) == (0, f"{printed} : {type}\n")


@pytest.mark.parametrize(
    ("type", "flags", "message"),
    [
        ("i8", [], "in.mlir:1:1: error: @same takes (i8), but was given 0 arguments"),
        ("i8", ["--arg=1.5"], "1.5 is not an integer"),
        ("i8", ["--arg=x"], "'x' is not a number"),
        ("i8", ["--arg=[1"], "cannot read the argument"),
        ("tensor<?x?xi8>", ["--arg=[[1], [2, 3]]"], "does not fit"),
        ("!record.struct<a: i8, b: i8>", ["--arg=(1)"], "has 2 fields"),
        ("!record.struct<a: i8, b: i8>", ["--arg={a = 1}"], "needs all its 2 fields"),
        ("!record.struct<a: i8, b: i8>", ["--arg={c = 1}"], "'c'"),
        ("!record.struct<a: i8>", ["--arg=(300)"], "300 is out of range"),
        ("tensor<2x!record.struct<a: i8>>", ["--arg=[(1)]"], "its shape is [1]"),
        ("i8", ["--arg=absent.npy"], "cannot open 'absent.npy'"),
        ("i8", ["--entry=sane"], "did you mean '@same'"),
        ("i8", ["--arg=poison", "--output=out.npy"], "holds poison"),
    ],
)
def test_errors(command, type, flags, message):
    status, text = command(type, *flags)
    assert status == 1
    assert message in text


def test_arrays_go_in_and_out_as_files(command):
    assert command("tensor<2xbf16>", "--arg=[1, 2]", "--output=a.npy") == (0, "")
    assert command("tensor<?xbf16>", "--arg=a.npy") == (0, "[1.0, 2.0] : tensor<?xbf16>\n")
    np.save("b.npy", np.arange(3.0))
    command("tensor<3xf32>", "--arg=b.npy", "--output=b.npy")
    assert np.load("b.npy").dtype == np.float32


def test_pickles_are_refused(command):
    np.save("objects.npy", np.array([1], object))
    status, text = command("tensor<1xi8>", "--arg=objects.npy")
    assert status == 1
    assert "Object arrays cannot be loaded" in text


def test_says_what_to_install(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    assert "pip install 'pyir-mlir[run]'" in command("i8", "--arg=1")[1]
